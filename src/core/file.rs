//! Shared loader utilities: size-limited reading and decoding, and directory listing.

use std::{
    io::{self, SeekFrom},
    path::{Path, PathBuf},
};

use bevy::{
    asset::{
        AsyncReadExt, AsyncSeekExt,
        io::{ErasedAssetReader, Reader},
    },
    math::UVec2,
    tasks::futures_lite::{StreamExt, io::copy},
};
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

/// An error from reading a file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// The asset source failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The file is empty.
    #[error("the file is empty")]
    Empty,
    /// The file exceeds the size limit for its type. The value is the limit in mebibytes.
    #[error("the file is larger than the limit of {0} MiB")]
    TooLarge(u64),
}

/// Reads a file of at most `limit_mib` mebibytes. If `reader` is seekable, an oversized file is
/// rejected before it is read.
pub(crate) async fn read_bytes(
    reader: &mut dyn Reader,
    limit_mib: u64,
) -> Result<Vec<u8>, ReadError> {
    let limit_bytes = limit_mib << 20;
    let mut bytes = Vec::new();
    if let Ok(file) = reader.seekable() {
        let length = file.seek(SeekFrom::End(0)).await?;
        if length > limit_bytes {
            return Err(ReadError::TooLarge(limit_mib));
        }
        file.seek(SeekFrom::Start(0)).await?;
        bytes.reserve_exact(length as usize);
    }
    // `read_to_end` zeroes all spare capacity after every `Poll::Pending`, and doubles a buffer
    // that is exactly full.
    match copy(reader.take(limit_bytes + 1), &mut bytes).await? {
        0 => Err(ReadError::Empty),
        length if length > limit_bytes => Err(ReadError::TooLarge(limit_mib)),
        _ => Ok(bytes),
    }
}

/// Decodes an image if `check_size` accepts its size. The format detected from `bytes` takes
/// precedence over `format_hint`.
pub(crate) fn decode_image<E: From<ImageError>>(
    bytes: Vec<u8>,
    format_hint: Option<ImageFormat>,
    check_size: impl FnOnce(UVec2) -> Result<(), E>,
) -> Result<DynamicImage, E> {
    let mut reader = ImageReader::new(io::Cursor::new(bytes));
    if let Some(format) = format_hint {
        reader.set_format(format);
    }
    let mut reader = reader.with_guessed_format().map_err(ImageError::from)?;
    reader.no_limits();
    let decoder = reader.into_decoder()?;
    check_size(decoder.dimensions().into())?;
    Ok(DynamicImage::from_decoder(decoder)?)
}

/// Returns the paths in `directory`, or an empty list if `source` cannot list it.
pub(crate) async fn list_directory(
    source: &dyn ErasedAssetReader,
    directory: &Path,
) -> Vec<PathBuf> {
    // Bevy's file asset source panics when it lists a directory outside its root.
    if directory.is_absolute() {
        return directory
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
            .collect();
    }
    match source.read_directory(directory).await {
        Ok(entries) => entries.collect().await,
        Err(_) => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use std::{
        pin::Pin,
        task::{Context, Poll},
    };

    use bevy::{
        asset::io::{ReaderNotSeekableError, SeekableReader, VecReader},
        tasks::{
            block_on,
            futures_lite::{AsyncRead, AsyncSeek},
        },
    };

    use super::*;

    /// Returns `Poll::Pending` before each read, as a file on disk may.
    struct PendingReader {
        file: VecReader,
        is_ready: bool,
    }

    impl AsyncRead for PendingReader {
        fn poll_read(
            mut self: Pin<&mut Self>,
            context: &mut Context,
            buffer: &mut [u8],
        ) -> Poll<io::Result<usize>> {
            if std::mem::take(&mut self.is_ready) {
                return Pin::new(&mut self.file).poll_read(context, buffer);
            }
            self.is_ready = true;
            context.waker().wake_by_ref();
            Poll::Pending
        }
    }

    impl AsyncSeek for PendingReader {
        fn poll_seek(
            mut self: Pin<&mut Self>,
            context: &mut Context,
            position: SeekFrom,
        ) -> Poll<io::Result<u64>> {
            Pin::new(&mut self.file).poll_seek(context, position)
        }
    }

    impl Reader for PendingReader {
        fn seekable(&mut self) -> Result<&mut dyn SeekableReader, ReaderNotSeekableError> {
            Ok(self)
        }
    }

    #[test]
    fn buffer_capacity_equals_file_length_when_reads_are_pending() {
        for length in [1, 8192, 100_001] {
            let contents: Vec<_> = (0..length).map(|i| (i % 251) as u8).collect();
            let mut reader =
                PendingReader { file: VecReader::new(contents.clone()), is_ready: false };
            let bytes = block_on(read_bytes(&mut reader, 1)).unwrap();
            assert_eq!(bytes.capacity(), length);
            assert_eq!(bytes, contents);
        }
    }
}
