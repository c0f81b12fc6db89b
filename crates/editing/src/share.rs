//! A model's file as the fragment of an address, which browsers send to no server.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::{deflate, inflate};
use vaultwright_model::file::MAX_BYTES;

/// The number is the version of this encoding.
const PREFIX: &str = "#model1=";
const LEVEL: u8 = 9;

pub fn fragment(text: &str) -> String {
    let packed = deflate::compress_to_vec_zlib(text.as_bytes(), LEVEL);
    format!("{PREFIX}{}", URL_SAFE_NO_PAD.encode(packed))
}

/// `None` for a fragment that carries no model.
pub fn text(fragment: &str) -> Option<Result<String, &'static str>> {
    let text = (URL_SAFE_NO_PAD.decode(fragment.strip_prefix(PREFIX)?).ok())
        .and_then(|packed| inflate::decompress_to_vec_zlib_with_limit(&packed, MAX_BYTES).ok())
        .and_then(|bytes| String::from_utf8(bytes).ok());
    Some(
        text.ok_or("This link is damaged or cut short. Ask for it again, or for the model's file."),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn carries_a_text_and_notices_any_cut() {
        let model = "format: 1\nname: Blåbær & <co>\n";
        let link = fragment(model);
        assert_eq!(text(&link), Some(Ok(model.into())));
        assert!((PREFIX.len()..link.len()).all(|end| text(&link[..end]).unwrap().is_err()));
        assert_eq!(text("#top"), None);
    }
}
