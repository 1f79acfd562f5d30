//! The order in which forward analyses visit a graph.

/// The nodes that `entry` reaches, each after those that dominate it.
///
/// `mark` records a node, and says whether that was the first time. Later successors are searched first, which puts a
/// loop's body ahead of its exit as branches are usually written.
pub fn reverse_postorder<Node: Copy, Successors: DoubleEndedIterator<Item = Node>>(
    entry: Node,
    successors: impl Fn(Node) -> Successors,
    mut mark: impl FnMut(Node) -> bool,
) -> Vec<Node> {
    mark(entry);
    let (mut order, mut path) = (Vec::new(), vec![(entry, successors(entry))]);
    while let Some((node, pending)) = path.last_mut() {
        match pending.next_back() {
            Some(next) if mark(next) => path.push((next, successors(next))),
            Some(_) => {}
            None => {
                order.push(*node);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}
