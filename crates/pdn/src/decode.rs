//! Bytes in any encoding as a stream of UTF-8.

use std::io::{self, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use damier_core::text::excerpt;
use encoding_rs::Decoder;
pub use encoding_rs::Encoding;

const CHUNK: u64 = 1 << 16;
/// How much text the detector sees after the first byte that is not ASCII.
const EVIDENCE: u64 = 1 << 18;

/// Reads the name of an encoding.
pub fn parse_encoding(label: &str) -> Result<&'static Encoding, String> {
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        format!("unknown encoding '{}': use a name like utf-8, utf-16, windows-1252, windows-1251 or cp866", excerpt(label))
    })
}

/// A source of text. ASCII reads alike in all encodings that could be guessed, so the guess waits
/// for the first other byte, however far into the file that is.
pub struct Decoded<R> {
    source: R,
    decoder: Option<Decoder>,
    raw: Vec<u8>,
    ended: bool,
}

impl<R: Read> Decoded<R> {
    /// Decodes as `encoding`, or else as is detected. A byte order mark outranks both.
    pub fn new(source: R, encoding: Option<&'static Encoding>) -> Decoded<R> {
        Decoded {
            source,
            decoder: encoding.map(Encoding::new_decoder),
            raw: Vec::new(),
            ended: false,
        }
    }

    /// Appends more text, in whole characters; `false` once there is none.
    pub fn append_to(&mut self, text: &mut Vec<u8>) -> io::Result<bool> {
        if self.ended {
            return Ok(false);
        }
        self.raw.clear();
        self.ended = self.source.by_ref().take(CHUNK).read_to_end(&mut self.raw)? == 0;
        if self.decoder.is_none() && !self.raw.is_ascii() {
            self.ended =
                (self.source.by_ref().take(EVIDENCE).read_to_end(&mut self.raw)? as u64) < EVIDENCE;
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(&self.raw, self.ended);
            self.decoder = Some(detector.guess(None, Utf8Detection::Allow).new_decoder());
        }
        let Some(decoder) = &mut self.decoder else {
            text.extend(&self.raw);
            return Ok(!self.ended);
        };
        let start = text.len();
        text.resize(start + decoder.max_utf8_buffer_length(self.raw.len()).unwrap_or_default(), 0);
        let (_, _, written, _) = decoder.decode_to_utf8(&self.raw, &mut text[start..], self.ended);
        text.truncate(start + written);
        Ok(true)
    }
}
