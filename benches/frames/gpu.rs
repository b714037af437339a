//! Measures a frame's commands with GPU timestamp queries. On a hardware GPU, the wall-clock frame
//! time measures only the CPU.

use std::{error::Error, time::Duration};

use bevy::{
    prelude::*,
    render::{
        RenderApp,
        render_resource::*,
        renderer::{RenderContext, RenderDevice, RenderGraph, RenderGraphSystems, RenderQueue},
    },
};
use wgpu::{QuerySet, QuerySetDescriptor, QueryType};

/// The GPU timestamps, in ticks, before a frame's first command and after its last.
type Timestamps = [u64; 2];

pub struct GpuTimer {
    device: RenderDevice,
    readback_buffer: Buffer,
    nanoseconds_per_tick: f64,
}

impl GpuTimer {
    pub fn install(app: &mut App) -> Result<Self, Box<dyn Error>> {
        use RenderGraphSystems::{Begin, Render, Submit};
        let render_app = app.sub_app_mut(RenderApp);
        let device = render_app.world().resource::<RenderDevice>().clone();
        if !device.features().contains(WgpuFeatures::TIMESTAMP_QUERY_INSIDE_ENCODERS) {
            return Err("--gpu needs an adapter with TIMESTAMP_QUERY_INSIDE_ENCODERS".into());
        }
        let queries: QuerySet = device.wgpu_device().create_query_set(&QuerySetDescriptor {
            label: None,
            ty: QueryType::Timestamp,
            count: 2,
        });
        let [resolve_buffer, readback_buffer] = [
            BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC,
            BufferUsages::COPY_DST | BufferUsages::MAP_READ,
        ]
        .map(|usage| {
            let size = size_of::<Timestamps>() as u64;
            let descriptor =
                BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
            device.create_buffer(&descriptor)
        });

        let start = {
            let queries = queries.clone();
            move |mut context: RenderContext| context.command_encoder().write_timestamp(&queries, 0)
        };
        let stop = {
            let readback_buffer = readback_buffer.clone();
            move |mut context: RenderContext| {
                let encoder = context.command_encoder();
                encoder.write_timestamp(&queries, 1);
                encoder.resolve_query_set(&queries, 0..2, &resolve_buffer, 0);
                encoder.copy_buffer_to_buffer(&resolve_buffer, 0, &readback_buffer, 0, None);
            }
        };
        render_app
            .add_systems(RenderGraph, (start.before(Begin), stop.after(Render).before(Submit)));
        let period = render_app.world().resource::<RenderQueue>().get_timestamp_period();
        Ok(Self { device, readback_buffer, nanoseconds_per_tick: period.into() })
    }

    pub fn read_frame_time(&self) -> Duration {
        let bytes = harness::read_buffer(&self.readback_buffer, &self.device);
        let [start, stop]: Timestamps = bytemuck::pod_read_unaligned(&bytes);
        Duration::from_nanos(((stop - start) as f64 * self.nanoseconds_per_tick) as u64)
    }
}
