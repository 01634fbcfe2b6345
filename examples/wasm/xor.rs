//! The encoding example.xor as a WebAssembly module. It reads and writes the same bytes as ../xor/xor.go.
//! docs/webassembly-abi.md defines the messages. `make generate` builds it.
#![no_std]

use core::arch::wasm32::{memory_grow, memory_size, unreachable};

const ID: &[u8] = b"example.xor";

// The kinds of dtype.
const BOOL: u64 = 1;
const U8: u64 = 2;
const F32: u64 = 11;
const F64: u64 = 12;

/// A status, and its message.
type Refusal = (u64, &'static str);
const CORRUPT: u64 = 1;
const NO_MEMORY: Refusal = (2, "the values do not fit in memory");

#[link(wasm_import_module = "vortex_v1")]
unsafe extern "C" {
    fn read(dst: *mut u8, len: usize);
    fn write(src: *const u8, len: usize);
    safe fn child() -> usize;
}

unsafe extern "C" {
    static __heap_base: u8;
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unreachable()
}

/// The state of one call. Its memory is handed out in order, and the next call starts over.
struct Call {
    free: u64,
}

impl Call {
    /// Returns `len` bytes of any content, followed by `spare` more.
    fn alloc(&mut self, len: u64, spare: u64) -> Result<&'static mut [u8], Refusal> {
        const PAGE: u64 = 65536;
        if len >= 1 << 30 {
            return Err(NO_MEMORY);
        }
        let start = self.free;
        self.free = (start + len + spare).next_multiple_of(16);
        let missing = self.free.div_ceil(PAGE).saturating_sub(memory_size(0) as u64);
        if missing > 0 && memory_grow(0, missing as usize) == usize::MAX {
            return Err(NO_MEMORY);
        }
        Ok(unsafe { core::slice::from_raw_parts_mut(start as usize as *mut u8, (len + spare) as usize) })
    }

    /// Reads a length and so many bytes, and leaves `spare` more after them.
    fn padded_bytes(&mut self, spare: u64) -> Result<&'static [u8], Refusal> {
        let len = int();
        let bytes = self.alloc(len, spare)?;
        unsafe { read(bytes.as_mut_ptr(), len as usize) };
        Ok(bytes)
    }

    fn bytes(&mut self) -> Result<&'static [u8], Refusal> {
        self.padded_bytes(0)
    }

    /// Reads a type, which has to be f32 or f64. Returns its width, and whether it is nullable.
    fn float_type(&mut self) -> Result<(usize, bool), Refusal> {
        let dtype = self.bytes()?;
        match load(dtype, 0) {
            F32 => Ok((4, load(dtype, 8) != 0)),
            F64 => Ok((8, load(dtype, 8) != 0)),
            _ => Err((CORRUPT, "the dtype is not f32 or f64")),
        }
    }

    /// Reads values that have one buffer. Returns their number, their validity, and the buffer with 8 bytes to spare.
    fn values(&mut self) -> Result<(u64, &'static [u8], &'static [u8]), Refusal> {
        let (rows, validity) = (int(), self.bytes()?);
        int(); // one buffer
        let buffer = self.padded_bytes(8)?;
        int(); // no children
        Ok((rows, validity, buffer))
    }

    /// Asks the host for all the rows of a child, and returns its buffer.
    fn child(&mut self, index: u64, kind: u64, rows: u64) -> Result<&'static [u8], Refusal> {
        put_ints(&[index, 16, kind, 0, rows, 16, 0, rows]);
        if child() == 0 {
            return Err((CORRUPT, "the host cannot give a child"));
        }
        let (_, _, buffer) = self.values()?;
        Ok(&buffer[..buffer.len() - 8])
    }

    fn decode(&mut self) -> Result<(), Refusal> {
        self.bytes()?; // the ID
        let (size, nullable) = self.float_type()?;
        let rows = int();
        self.bytes()?; // the rows to give, which are all, as the description does not offer fewer
        let children = int();
        self.bytes()?; // the metadata
        if int() != 1 || !(2..=3).contains(&children) {
            return Err((CORRUPT, "the children or the buffers are not those of example.xor"));
        }
        let words = self.padded_bytes(16)?;
        if words.len() % 8 != 0 {
            return Err((CORRUPT, "the buffer is not whole words"));
        }
        let out = self.alloc(rows.saturating_mul(size as u64), 8)?;
        let (shifts, widths) = (self.child(0, U8, rows)?, self.child(1, U8, rows)?);
        let validity = if children == 3 { self.child(2, BOOL, rows)? } else { &[] };
        if !nullable && !validity.is_empty() && (0..rows as usize).any(|i| validity[i / 8] >> (i % 8) & 1 == 0) {
            return Err((CORRUPT, "nulls in a dtype that has none"));
        }
        unpack(out, size, words, shifts, widths)?;
        put_ints(&[0]);
        put_values(rows, validity, &out[..out.len() - 8]);
        Ok(())
    }

    fn encode(&mut self) -> Result<(), Refusal> {
        self.bytes()?; // the scheme
        for _ in 0..int() {
            self.bytes()?; // an ID that is enabled
        }
        let _sample_and_compact = (int(), int());
        let (size, _) = self.float_type()?;
        let (rows, validity, floats) = self.values()?;
        let (shifts, widths, words) = (self.alloc(rows, 0)?, self.alloc(rows, 0)?, self.alloc(8 * rows, 8)?);
        let used = pack(words, shifts, widths, floats, size);

        put_ints(&[0, 1]);
        put_bytes(ID);
        put_ints(&[0, 1, 8]); // no metadata, and one buffer of words
        put_bytes(&words[..used]);
        put_ints(&[if validity.is_empty() { 2 } else { 3 }]);
        for (kind, buffer) in [(U8, &*shifts), (U8, &*widths), (BOOL, validity)] {
            if !buffer.is_empty() {
                put_ints(&[0, 0, 16, kind, 0]); // the host may compress it, with any scheme
                put_values(rows, &[], buffer);
            }
        }
        Ok(())
    }
}

/// Fills `out`, which has 8 bytes to spare, from `words`, which has 16.
fn unpack(out: &mut [u8], size: usize, words: &[u8], shifts: &[u8], widths: &[u8]) -> Result<(), Refusal> {
    let stored_bits = 8 * (words.len() as u64 - 16);
    let (mut value, mut at) = (0u64, 0u64);
    for (i, (&shift, &width)) in shifts.iter().zip(widths).enumerate() {
        if shift as usize + width as usize > 8 * size || at + width as u64 > stored_bits {
            return Err((CORRUPT, "the bits of a row are out of bounds"));
        }
        let (word, bit) = ((at / 64 * 8) as usize, at % 64);
        let kept = load(words, word) >> bit | load(words, word + 8) << 1 << (63 - bit);
        let mask = if width == 64 { u64::MAX } else { (1 << width) - 1 };
        value ^= (kept & mask).wrapping_shl(shift as u32);
        store(out, i * size, value);
        at += width as u64;
    }
    Ok(())
}

/// Returns how many bytes of `words` it has filled.
fn pack(words: &mut [u8], shifts: &mut [u8], widths: &mut [u8], floats: &[u8], size: usize) -> usize {
    words.fill(0);
    let (mut last, mut at) = (0u64, 0u64);
    for (i, (shift, width)) in shifts.iter_mut().zip(widths).enumerate() {
        let value = load(floats, i * size) & u64::MAX >> (64 - 8 * size);
        *shift = ((value ^ last).trailing_zeros() % 64) as u8;
        let kept = (value ^ last) >> *shift;
        *width = (64 - kept.leading_zeros()) as u8;
        let (word, bit) = ((at / 64 * 8) as usize, at % 64);
        store(words, word, load(words, word) | kept << bit);
        store(words, word + 8, kept >> 1 >> (63 - bit));
        (last, at) = (value, at + *width as u64);
    }
    at.div_ceil(64) as usize * 8
}

fn load(bytes: &[u8], at: usize) -> u64 {
    u64::from_le_bytes(bytes[at..at + 8].try_into().unwrap())
}

fn store(bytes: &mut [u8], at: usize, word: u64) {
    bytes[at..at + 8].copy_from_slice(&word.to_le_bytes())
}

fn int() -> u64 {
    let mut bytes = [0; 8];
    unsafe { read(bytes.as_mut_ptr(), 8) };
    u64::from_le_bytes(bytes)
}

fn put_ints(ints: &[u64]) {
    unsafe { write(ints.as_ptr().cast(), 8 * ints.len()) }
}

fn put_bytes(bytes: &[u8]) {
    put_ints(&[bytes.len() as u64]);
    unsafe { write(bytes.as_ptr(), bytes.len()) }
}

fn put_names(names: &[&[u8]]) {
    put_ints(&[names.len() as u64]);
    names.iter().for_each(|name| put_bytes(name));
}

fn put_values(rows: u64, validity: &[u8], buffer: &[u8]) {
    put_ints(&[rows]);
    put_bytes(validity);
    put_names(&[buffer]);
    put_ints(&[0]); // no children
}

fn describe() -> Result<(), Refusal> {
    put_ints(&[0]);
    put_bytes(b"xor");
    put_ints(&[0, 0]); // no version, and it decodes all rows or none
    put_names(&[ID]); // reads
    put_names(&[ID]); // writes
    put_ints(&[1]); // one scheme
    put_bytes(ID);
    put_names(&[ID]);
    put_names(&[b"f32", b"f64"]);
    put_ints(&[0, 0, 1]); // it is not compact, and does not estimate; one edition
    put_bytes(b"xor2026.12.0");
    put_names(&[ID]);
    Ok(())
}

#[unsafe(no_mangle)]
pub extern "C" fn vortex_call_v1(_request_len: usize) {
    let mut call = Call { free: (&raw const __heap_base) as u64 };
    let outcome = match int() {
        0 => describe(),
        1 => call.decode(),
        2 => call.encode(),
        _ => Err((3, "an unknown request")),
    };
    if let Err((status, message)) = outcome {
        put_ints(&[status]);
        put_bytes(message.as_bytes());
    }
}
