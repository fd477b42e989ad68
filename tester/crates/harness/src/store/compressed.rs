//! LZ4 blocks, each after its plain length as 4 little-endian bytes.

use anyhow::{Result, ensure};

/// No LZ4 block expands more than this.
const MAX_EXPANSION: usize = 255;

pub fn compress(bytes: &[u8]) -> Vec<u8> {
    lz4_flex::compress_prepend_size(bytes)
}

/// Checks the stated length first, since a damaged one could ask for 4 GiB of memory.
pub fn decompress(bytes: &[u8]) -> Result<Vec<u8>> {
    let (length, block) = lz4_flex::block::uncompressed_size(bytes)?;
    ensure!(length <= block.len() * MAX_EXPANSION, "a block states an impossible length");
    let plain = lz4_flex::decompress(block, length)?;
    ensure!(plain.len() == length, "a block is shorter than it states");
    Ok(plain)
}

/// A quick hash, which finds damage and likely duplicates.
pub fn checksum(bytes: &[u8]) -> u64 {
    twox_hash::XxHash64::oneshot(0, bytes)
}
