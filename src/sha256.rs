//! SHA-256, by the quickest code that this processor can run.

use sha2::Digest as _;

pub enum Sha256 {
    Usual(sha2::Sha256),
    /// Without SHA instructions, sha2 takes twice as long as ring's vector code.
    #[cfg(target_arch = "x86_64")]
    Vector(ring::digest::Context),
}

impl Default for Sha256 {
    fn default() -> Self {
        #[cfg(target_arch = "x86_64")]
        if !is_x86_feature_detected!("sha") {
            return Self::vector();
        }
        Self::Usual(sha2::Sha256::new())
    }
}

impl Sha256 {
    #[cfg(target_arch = "x86_64")]
    fn vector() -> Self {
        Self::Vector(ring::digest::Context::new(&ring::digest::SHA256))
    }

    pub fn update(&mut self, bytes: &[u8]) {
        match self {
            Self::Usual(hash) => hash.update(bytes),
            #[cfg(target_arch = "x86_64")]
            Self::Vector(hash) => hash.update(bytes),
        }
    }

    pub fn finish(self) -> [u8; 32] {
        match self {
            Self::Usual(hash) => hash.finalize().into(),
            #[cfg(target_arch = "x86_64")]
            Self::Vector(hash) => hash.finish().as_ref().try_into().expect("32 bytes"),
        }
    }
}

#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    use super::*;

    #[test]
    fn both_kinds_agree_at_every_length_around_a_block() {
        let bytes: Vec<u8> = (0..=255).collect();
        for length in 0..bytes.len() {
            let (first, rest) = bytes[..length].split_at(length / 3);
            let kinds = [Sha256::Usual(sha2::Sha256::new()), Sha256::vector()];
            let [usual, vector] = kinds.map(|mut hash| {
                hash.update(first);
                hash.update(rest);
                hash.finish()
            });
            assert_eq!(usual, vector, "{length} bytes");
        }
    }
}
