//! Damaged input gives an answer or an error, and never a panic.

use fastrand::Rng;
use skewer_polyhedral::{Budget, Command, Error};

use crate::for_seeds;

const CALC: &str = "writes := [n] -> { S[i, j] -> A[i + 2j] : 0 <= i, j < n and j mod 3 != 1; T[] -> [A[0] -> B[]] };
lexmax writes^-1; deltas { [i] -> [j] : exists (a = floor(i / 2) : j = min(a, 7) or not i >= 2^3) };
coalesce ({ [0:9, *] } + { [i, j] : i, j << 3, 4 implies j = (i > 0 ? [i / 4] : -i) }) % { [i, j] : i >= 0 };";

const FLOW: &str = r#"sink: "[n] -> { S[i] -> A[i - 1] }"
must_source: "{ S[i] -> A[i]; T[] -> A[0] }"
may_source: "{ S[i] -> A[j] : j > i }"
kill: "{ T[] -> A[1] }"
schedule_map: "[n] -> { S[i] -> [1, i] : 0 <= i < n; T[] -> [0, 0] }""#;

const CONSTRAINTS: &str = r#"domain: "[T, N] -> { S[t, i] : 0 <= t < T and 0 <= i < N; U[i] : 0 <= i < N }"
context: "[T, N] -> { : N > 2 }"
validity: "{ S[t, i] -> S[t + 1, j] : i - 1 <= j <= i + 1; U[i] -> S[0, i] }"
proximity: "{ U[i] -> S[0, i] }"
coincidence: "{ S[t, i] -> S[t + 1, i] }""#;

const TREE: &str = r#"domain: "[n] -> { A[i, j] : 0 <= i, j < n; B[i] : 0 <= i < 4 }"
child:
  context: "[n] -> { [] : n > 2 }"
  child:
    schedule: "[{ A[i, j] -> [(floor(i / 4))]; B[i] -> [(0)] }, { A[i, j] -> [(i)]; B[i] -> [(i)] }]"
    permutable: 1
    coincident: [ 1, 0 ]
    options: "[n] -> { isolate[[] -> [a, b]] : 4a + 3 < n; separate[1]; [isolate[] -> unroll[1]] }"
    child:
      extension: "{ [a, b] -> C[b] }"
      child:
        sequence:
        - filter: "{ B[i]; C[i] }"
        - filter: "{ A[i, j] }"
          child: { mark: "inner", child: { schedule: "[{ A[i, j] -> [(-j)] }]" } }"#;

const SCHEDULE_MAP: &str = "[n] -> { S[i, j] -> [i + j, 2j] : 0 <= j <= i < n; T[i] -> [i, 1] : 0 <= i < 5 }
[n] -> { : n >= 0 }
{ [i, j] -> separate[0] }";

const SAMPLES: [(Command, &str); 5] = [
    (Command::Calc, CALC),
    (Command::Flow, FLOW),
    (Command::Schedule, CONSTRAINTS),
    (Command::Codegen, TREE),
    (Command::Codegen, SCHEDULE_MAP),
];

const ODDITIES: [&str; 16] = [
    "0",
    "-1",
    "9223372036854775807",
    "340282366920938463463374607431768211456",
    "/ 0",
    "mod 0",
    "^ 99999",
    "é",
    "\u{feff}",
    "\0",
    "\r\n",
    "\t",
    "'",
    "#",
    ", x",
    "[]",
];

/// Runs of letters and digits, and single other characters.
fn tokens(text: &str) -> Vec<&str> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let runs = text.as_bytes().chunk_by(|first, second| is_word(first) && is_word(second));
    runs.map(|run| str::from_utf8(run).expect("the samples are ASCII")).collect()
}

fn damaged(sample: &str, rng: &mut Rng) -> String {
    let mut text = tokens(sample);
    let others = tokens(SAMPLES[rng.usize(..SAMPLES.len())].1);
    for _ in 0..rng.usize(1..4) {
        let at = rng.usize(..=text.len());
        let span = at..text.len().min(at + rng.usize(1..8));
        let is_word = |token: &str| token.starts_with(char::is_alphanumeric);
        match rng.u8(..12) {
            0 => text.truncate(at),
            1 => _ = text.drain(span),
            2 => _ = text.splice(at..at, text[span].to_vec()),
            3 => text.insert(at, others[rng.usize(..others.len())]),
            4 | 5 => text.insert(at, ODDITIES[rng.usize(..ODDITIES.len())]),
            // One word for another often still parses, and so reaches what lies behind the parser.
            _ => {
                let words = others.iter().chain(&ODDITIES[..4]).filter(|token| is_word(token));
                let new = *rng.choice(words.collect::<Vec<_>>()).expect("a sample has words");
                text[at..].iter_mut().filter(|token| is_word(token)).take(1).for_each(|old| *old = new);
            }
        }
    }
    text.concat()
}

#[test]
fn the_samples_are_valid() {
    for (command, sample) in SAMPLES {
        assert!(!command.run(sample, &Budget::default()).expect(sample).is_empty());
    }
}

#[test]
fn errors_lie_within_the_input() {
    for_seeds(3000, |rng| {
        let (command, sample) = SAMPLES[rng.usize(..SAMPLES.len())];
        let text = damaged(sample, rng);
        if let Err(Error::Parse { line, column, message }) = command.run(&text, &Budget::new(200_000)) {
            let length = text.split('\n').nth(line - 1).map(|line| line.chars().count());
            assert!(length.is_some_and(|length| column <= length + 1), "{line}:{column}: {message} in\n{text}");
        }
    });
}
