//! Times dependence analysis, scheduling and loop generation beside libisl, in one process and on the same text.

mod isl;
mod problems;

use std::hint::black_box;
use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use skewer_polyhedral::scheduler::{Constraints, Options};
use skewer_polyhedral::{Budget, codegen, flow};

use isl::{Isl, TIME_LIMIT};
use problems::{Job, Problem};

type Failure = Box<dyn std::error::Error>;

const USAGE: &str = "usage: bench-isl [--each] [--only=TEXT]... [FOLDER]
  FOLDER       the test_inputs folder of isl's source; without it, only the kernels run
  --each       print every problem's times
  --only=TEXT  keep the problems whose job, suite or name contains TEXT";

/// Each problem runs this often on each engine in turn, or until it has taken `PATIENCE`, and the best time counts.
const ROUNDS: usize = 7;
const PATIENCE: Duration = Duration::from_millis(100);

struct Timing<'a> {
    problem: &'a Problem,
    ours: Duration,
    theirs: Duration,
}

impl Timing<'_> {
    fn speedup(&self) -> f64 {
        self.theirs.as_secs_f64() / self.ours.as_secs_f64()
    }
}

fn clock<T>(job: impl FnOnce() -> skewer_polyhedral::Result<T>) -> Result<Duration, Failure> {
    let start = Instant::now();
    let result = black_box(job());
    let elapsed = start.elapsed();
    result?;
    Ok(elapsed)
}

/// The time of the job alone, as for libisl.
fn time_ours(problem: &Problem) -> Result<Duration, Failure> {
    let (text, budget) = (&problem.text, &Budget::default());
    match problem.job {
        Job::Flow => {
            let problem = flow::Problem::parse(text, budget)?;
            clock(|| problem.solve(budget))
        }
        Job::Schedule => {
            let constraints = Constraints::parse(text, budget)?;
            clock(|| constraints.schedule(&Options::default(), budget))
        }
        Job::Codegen => {
            let problem = codegen::Problem::parse(text, budget)?;
            clock(|| problem.generate(budget))
        }
    }
}

/// `None` if libisl gives up on the problem.
fn measure<'a>(problem: &'a Problem, isl: &Isl) -> Result<Option<Timing<'a>>, Failure> {
    let mut best = Timing { problem, ours: Duration::MAX, theirs: Duration::MAX };
    let start = Instant::now();
    for _ in (0..ROUNDS).take_while(|&round| round == 0 || start.elapsed() < PATIENCE) {
        best.ours = best.ours.min(time_ours(problem)?);
        let Some(theirs) = isl.time(problem)? else { return Ok(None) };
        best.theirs = best.theirs.min(theirs);
    }
    Ok(Some(best))
}

fn label(problem: &Problem) -> String {
    format!("{:?} | {} | {}", problem.job, problem.suite, problem.name).to_lowercase()
}

fn milliseconds(time: Duration) -> f64 {
    1000.0 * time.as_secs_f64()
}

fn print_summary(job: Job, suite: &str, mut timings: Vec<&Timing<'_>>) {
    let Some(worst) = timings.iter().copied().min_by(|a, b| a.speedup().total_cmp(&b.speedup())) else { return };
    let mean = (timings.iter().map(|timing| timing.speedup().ln()).sum::<f64>() / timings.len() as f64).exp();
    let mut median = |time: fn(&&Timing<'_>) -> Duration| {
        timings.sort_by_key(time);
        milliseconds(time(&timings[timings.len() / 2]))
    };
    let (ours, theirs) = (median(|timing| timing.ours), median(|timing| timing.theirs));
    let (job, name) = (format!("{job:?}").to_lowercase(), &worst.problem.name);
    println!(
        "| {job} | {suite} | {} | {ours:.3} | {theirs:.3} | {mean:.1}x | {:.1}x ({name}) |",
        timings.len(),
        worst.speedup()
    );
}

fn run() -> Result<(), Failure> {
    let (mut each, mut filters, mut problems) = (false, Vec::new(), Vec::new());
    for argument in std::env::args().skip(1) {
        match argument.strip_prefix("--only=") {
            Some(filter) => filters.push(filter.to_owned()),
            None if argument == "--each" => each = true,
            None if argument.starts_with('-') => return Err(USAGE.into()),
            None => problems.extend(problems::test_inputs(Path::new(&argument))?),
        }
    }
    problems.extend(problems::kernels()?);
    problems.retain(|problem| filters.iter().all(|filter| label(problem).contains(filter)));
    if problems.is_empty() {
        return Err("no problem matches".into());
    }
    let isl = Isl::load()?;
    let (mut timings, mut unanswered, mut failed) = (Vec::new(), Vec::new(), 0);
    for problem in &problems {
        match measure(problem, &isl) {
            Ok(Some(timing)) => {
                let (ours, theirs) = (milliseconds(timing.ours), milliseconds(timing.theirs));
                if each || ours > 10.0 && timing.speedup() < 0.5 {
                    eprintln!("{}: {ours:.3} ms, libisl {theirs:.3} ms, {:.1}x", label(problem), timing.speedup());
                }
                timings.push(timing);
            }
            Ok(None) => unanswered.push(format!("{} ({:?}, {})", problem.name, problem.job, problem.suite)),
            Err(error) => {
                eprintln!("{}: error: {error}", label(problem));
                failed += 1;
            }
        }
    }
    println!("| Job | Problems | Count | Median, ms | libisl's, ms | Speed-up, geometric mean | Least speed-up |");
    println!("|---|---|---|---|---|---|---|");
    let mut suites: Vec<&str> = problems.iter().map(|problem| problem.suite).collect();
    suites.dedup();
    for job in [Job::Flow, Job::Schedule, Job::Codegen] {
        let of_job = || timings.iter().filter(|timing| timing.problem.job == job);
        for suite in &suites {
            print_summary(job, suite, of_job().filter(|timing| timing.problem.suite == *suite).collect());
        }
        print_summary(job, "all", of_job().collect());
    }
    if !unanswered.is_empty() {
        println!("\nLeft out, because libisl has no answer within {TIME_LIMIT:?}: {}.", unanswered.join(", "));
    }
    match failed {
        0 => Ok(()),
        failed => Err(format!("{failed} problems failed, and are not in the table").into()),
    }
}

fn main() -> ExitCode {
    run().inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
