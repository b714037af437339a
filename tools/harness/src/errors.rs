//! Collects logged errors, because Bevy reports invalid files, shaders and GPU calls only there.

use std::sync::{
    Mutex,
    atomic::{AtomicBool, Ordering},
};

use bevy::{
    log::{
        BoxedLayer, Level,
        tracing::{Event, Subscriber, field::Field},
        tracing_subscriber::{Layer, layer::Context},
    },
    prelude::*,
};

static ERRORS: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// Removes and returns the errors that this process has logged since the last call.
pub fn take_errors() -> Vec<String> {
    std::mem::take(&mut ERRORS.lock().unwrap())
}

/// Returns `true` on the first call only. A process has one logger, which its first app installs.
pub(crate) fn is_first_app() -> bool {
    static IS_FIRST: AtomicBool = AtomicBool::new(true);
    IS_FIRST.swap(false, Ordering::Relaxed)
}

pub(crate) fn create_log_layer(_: &mut App) -> Option<BoxedLayer> {
    Some(Box::new(ErrorCollector))
}

struct ErrorCollector;

impl<S: Subscriber> Layer<S> for ErrorCollector {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        if *event.metadata().level() == Level::ERROR {
            event.record(&mut |field: &Field, value: &dyn std::fmt::Debug| {
                if field.name() == "message" {
                    ERRORS.lock().unwrap().push(format!("{value:?}"));
                }
            });
        }
    }
}
