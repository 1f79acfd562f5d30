//! Builds the tree from the top: split into components, fuse some, give each a band, and go on below it.
//!
//! At each node, the *open* pairs are the dependent pairs that no node above has ordered. Their strongly connected
//! components can run one after another in topological order, as in Allen and Kennedy's loop distribution (1987). A
//! cluster of components shares a band only if that band is valid for all open pairs among them:
//!
//! ```text
//! for i:  A: x[i] = ...                        band (i)
//! for i:  B: y[i] = x[i]       =>                sequence: A, B
//! ```

use super::components::{Component, components};
use super::feautrier::carrying_row;
use super::graph::{Edge, Graph, Precision, Row};
use super::pluto::{Needs, find_band, has_coincident_member};
use super::{Candidate, Fusion, Merge, Options, Shape};
use crate::{Band, Branch, Budget, Error, Member, Node, Result, Set};

/// Each attempt to fuse schedules the whole cluster anew. These keep the total linear in the number of statements.
const MAX_FUSED_STATEMENTS: usize = 24;
const MAX_FUSION_ATTEMPTS: usize = 3;

pub(super) struct Planner<'a> {
    pub graph: Graph,
    pub options: &'a Options<'a>,
    pub budget: &'a Budget,
}

/// Components that will share a band.
struct Cluster {
    statements: Vec<usize>,
    edges: Vec<Edge>,
    band: Candidate,
}

impl Planner<'_> {
    /// Orders the open pairs among the sorted statements of `group`.
    pub(super) fn plan(&mut self, group: &[usize], edges: Vec<Edge>) -> Result<Node> {
        let mut clusters = self.clusters(components(group, edges))?;
        if clusters.len() <= 1 {
            return clusters.pop().map_or(Ok(Node::Leaf), |only| self.descend(only));
        }
        let mut branches = Vec::new();
        for cluster in clusters {
            let spaces = cluster.statements.iter().map(|&index| self.graph.statements[index].space.clone());
            let filter = spaces.map(Set::universe).collect();
            branches.push(Branch { filter, node: self.descend(cluster)? });
        }
        Ok(Node::Sequence(branches))
    }

    /// The number of loops that the deepest statement still needs.
    fn depth(&self, group: &[usize]) -> usize {
        group.iter().map(|&index| self.graph.statements[index].free.len()).max().unwrap_or(0)
    }

    fn band(&self, group: &[usize], edges: &[Edge], needs: Needs) -> Result<Candidate> {
        if self.options.shape == Shape::Feautrier && edges.iter().any(|edge| edge.kinds.validity) {
            return Ok(Candidate::default());
        }
        find_band(&self.graph, group, edges, needs, self.options.max_coefficient, self.budget)
    }

    fn clusters(&self, components: Vec<Component>) -> Result<Vec<Cluster>> {
        let mut clusters: Vec<Cluster> = Vec::new();
        let mut cluster_of = Vec::new();
        'components: for Component { statements, edges, links } in components {
            let band = self.band(&statements, &edges, Needs { inseparable: true, ..Needs::default() })?;
            let next = Cluster { statements, edges, band };
            // The component may move up as far as the last cluster that it depends on.
            let sources = links.iter().filter(|(_, edge)| edge.kinds.validity).map(|&(other, _)| cluster_of[other]);
            let earliest = sources.max().unwrap_or(0);
            let neighbours = links.iter().filter(|(_, edge)| edge.kinds.proximity).map(|&(other, _)| cluster_of[other]);
            let mut partners: Vec<usize> = neighbours.filter(|&partner| partner >= earliest).collect();
            partners.sort_unstable_by(|a, b| b.cmp(a));
            partners.dedup();
            match self.options.fusion {
                Fusion::Distribute => partners.clear(),
                Fusion::Preserving => {}
                Fusion::Maximal => {
                    partners.extend(clusters.len().checked_sub(1).filter(|last| !partners.contains(last)))
                }
            }
            for partner in partners.into_iter().take(MAX_FUSION_ATTEMPTS) {
                let between = links.iter().filter(|&&(other, _)| cluster_of[other] == partner).map(|(_, edge)| edge);
                if let Some(fused) = self.fuse(&clusters[partner], &next, between)? {
                    clusters[partner] = fused;
                    cluster_of.push(partner);
                    continue 'components;
                }
            }
            cluster_of.push(clusters.len());
            clusters.push(next);
        }
        Ok(clusters)
    }

    fn fuse<'e>(
        &self,
        first: &'e Cluster,
        second: &'e Cluster,
        between: impl Iterator<Item = &'e Edge>,
    ) -> Result<Option<Cluster>> {
        let preserving = self.options.fusion == Fusion::Preserving;
        if first.band.rows.is_empty()
            || second.band.rows.is_empty()
            || first.statements.len() + second.statements.len() > MAX_FUSED_STATEMENTS
            || preserving && self.depth(&first.statements) != self.depth(&second.statements)
        {
            return Ok(None);
        }
        let coincident = first.band.coincident.max(second.band.coincident);
        let (depth, coincident) = match self.options.shape {
            _ if preserving => (first.band.rows.len().max(second.band.rows.len()), coincident),
            Shape::OuterCoincidence => (1, coincident.min(1)),
            _ => (1, 0),
        };
        let mut statements = [&first.statements[..], &second.statements[..]].concat();
        statements.sort_unstable();
        let edges: Vec<Edge> = first.edges.iter().chain(&second.edges).chain(between).cloned().collect();
        let close_edges = if preserving { edges.len() - first.edges.len() - second.edges.len() } else { 0 };
        let band = self.band(&statements, &edges, Needs { coincident, close_edges, inseparable: false })?;
        // A loop that runs all of one side in a single iteration is not shared.
        let shares_loop = |side: &Cluster| {
            let varies = |(statement, row): (&usize, &Row)| {
                side.statements.contains(statement) && row[1 + self.graph.n_params..].iter().any(|&entry| entry != 0)
            };
            statements.iter().zip(&band.rows[0]).any(varies)
        };
        let mut accepted =
            band.rows.len() >= depth && band.coincident >= coincident && shares_loop(first) && shares_loop(second);
        if let Some(allow) = self.options.allow_merge.filter(|_| accepted) {
            let [first, second, merged] = [&first.band, &second.band, &band].map(|band| self.concrete(band));
            accepted = allow(&Merge { first: &first?, second: &second?, merged: &merged? });
        }
        Ok(accepted.then_some(Cluster { statements, edges, band }))
    }

    /// The band as callers see it, without columns for sizes.
    fn concrete(&self, band: &Candidate) -> Result<Candidate> {
        let mut band = band.clone();
        for row in band.rows.iter_mut().flatten() {
            *row = self.graph.concrete(row)?;
        }
        Ok(band)
    }

    /// Commits to the cluster's band, and plans what lies below it.
    fn descend(&mut self, cluster: Cluster) -> Result<Node> {
        let Cluster { statements: group, mut edges, band: Candidate { rows, coincident, .. } } = cluster;
        if rows.is_empty() {
            return self.carry(&group, edges);
        }
        let may_cut = self.options.shape == Shape::OuterCoincidence && coincident == 0;
        let mut band = Band { permutable: true, ..Band::default() };
        for rows in rows {
            if may_cut && !band.members.is_empty() && self.is_parallel_once_distributed(&group, &edges)? {
                break;
            }
            let member = self.commit(&group, rows, &mut edges)?;
            band.members.push(Member { coincident: band.members.len() < coincident, ..member });
        }
        Ok(Node::band(band, self.plan_below(&group, edges)?))
    }

    fn plan_below(&mut self, group: &[usize], mut edges: Vec<Edge>) -> Result<Node> {
        if edges.iter().any(|edge| !edge.exact) {
            edges = self.graph.edges(group, Precision::Inhabited, self.budget)?;
        }
        self.plan(group, edges)
    }

    fn commit(&mut self, group: &[usize], rows: Vec<Row>, edges: &mut Vec<Edge>) -> Result<Member> {
        self.budget.spend((group.len() + edges.len()) as u64)?;
        let spaces = group.iter().map(|&index| self.graph.statements[index].space.clone());
        let concrete: Vec<Row> = rows.iter().map(|row| self.graph.concrete(row)).collect::<Result<_, _>>()?;
        let member = Member::from_rows(spaces.zip(concrete));
        for (&index, row) in group.iter().zip(rows) {
            self.graph.statements[index].push(row)?;
        }
        let open = edges.iter().filter_map(|edge| edge.after_last_row(&self.graph).transpose());
        *edges = open.collect::<Result<_, _>>()?;
        Ok(member)
    }

    /// Whether each of the deepest components would start with a coincident member.
    fn is_parallel_once_distributed(&self, group: &[usize], edges: &[Edge]) -> Result<bool> {
        let deepest = self.depth(group);
        for Component { statements, edges, .. } in components(group, edges.to_vec()) {
            if self.depth(&statements) == deepest
                && !has_coincident_member(&self.graph, &statements, &edges, self.options.max_coefficient, self.budget)?
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Schedules one component that has no permutable band.
    fn carry(&mut self, group: &[usize], mut edges: Vec<Edge>) -> Result<Node> {
        let is_ordered = |edges: &[Edge]| edges.iter().all(|edge| !edge.kinds.validity);
        if is_ordered(&edges) {
            return Ok(Node::Leaf);
        }
        let (limit, budget) = (self.options.max_coefficient, self.budget);
        let mut found = carrying_row(&self.graph, group, &edges, limit, budget)?;
        if found.is_none() {
            // Rational points that are no pairs of instances may be all that is in the way.
            edges = self.graph.edges(group, Precision::Tight, budget)?;
            if is_ordered(&edges) || components(group, edges.clone()).len() > 1 {
                return self.plan(group, edges);
            }
            found = carrying_row(&self.graph, group, &edges, limit, budget)?;
        }
        let Some(rows) = found else {
            let names: Vec<_> =
                group.iter().map(|&i| self.graph.statements[i].tuple.name().unwrap_or("[..]")).collect();
            let names = names.join(", ");
            return Err(Error::invalid(format!(
                "found no affine schedule that meets the validity constraints on {names}"
            )));
        };
        let band = Band::new(vec![self.commit(group, rows, &mut edges)?]);
        Ok(Node::band(band, self.plan_below(group, edges)?))
    }
}
