//! The threads that run jobs: one for each lane, started when it is first needed.

use std::collections::HashMap;
use std::sync::mpsc::{self, Sender};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lane {
    Scan,
    Check,
    Preview,
    Plan,
    Picture,
    Complete,
    Compare,
    /// These run every job, in order. In the others a newer job replaces one that still waits.
    Work,
    Watch,
    Backup,
    Edit,
}

/// Takes a job's answers back to the browser.
pub type Post<'a, Msg> = &'a dyn Fn(Msg);

type Work<Msg> = Box<dyn FnOnce(Post<Msg>) + Send>;

pub struct Job<Msg> {
    pub lane: Lane,
    pub work: Work<Msg>,
}

impl<Msg> Job<Msg> {
    pub fn new(lane: Lane, work: impl FnOnce(Post<Msg>) + Send + 'static) -> Self {
        Self { lane, work: Box::new(work) }
    }
}

pub struct Workers<Msg> {
    lanes: HashMap<Lane, Sender<Job<Msg>>>,
    answers: Sender<Msg>,
}

impl<Msg: Send + 'static> Workers<Msg> {
    pub fn new(answers: Sender<Msg>) -> Self {
        Self { lanes: HashMap::new(), answers }
    }

    pub fn start(&mut self, jobs: &mut Vec<Job<Msg>>) {
        for job in jobs.drain(..) {
            let lane = self.lanes.entry(job.lane).or_insert_with(|| spawn(self.answers.clone()));
            lane.send(job).expect("a lane lives as long as its sender");
        }
    }
}

fn spawn<Msg: Send + 'static>(answers: Sender<Msg>) -> Sender<Job<Msg>> {
    let (lane, waiting) = mpsc::channel::<Job<Msg>>();
    std::thread::spawn(move || {
        while let Ok(job) = waiting.recv() {
            let job = if matches!(job.lane, Lane::Work | Lane::Watch | Lane::Backup | Lane::Edit) {
                job
            } else {
                waiting.try_iter().last().unwrap_or(job)
            };
            // Once the browser has closed, nobody needs the answer.
            (job.work)(&|message| drop(answers.send(message)));
        }
    });
    lane
}
