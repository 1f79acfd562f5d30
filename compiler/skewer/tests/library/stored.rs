//! Saved modules, the cache, and the weights that both hold.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use skewer::{Backend, Compiler, Level, Module};
use tempfile::TempDir;

use crate::tiers::{moved, scale, source};

fn hex(values: impl Iterator<Item = u32>) -> String {
    values.map(|value| format!("{:08X}", value.swap_bytes())).collect()
}

/// `pick(i)` is `i * factor`, from a table of this length.
fn table(length: u32, factor: u32) -> String {
    format!(
        "func.func @pick(%i: index) -> i32 {{
           %table = arith.constant dense<\"0x{}\"> : tensor<{length}xi32>
           %value = tensor.extract %table[%i] : tensor<{length}xi32>
           return %value : i32
         }}",
        hex((0..length).map(|at| at * factor))
    )
}

fn pick(module: &Module, at: usize) -> u32 {
    unsafe { module.function::<fn(usize) -> u32>("pick").unwrap().call(at) }.unwrap()
}

fn has_phase(module: &Module, name: &str) -> bool {
    module.report().phases.iter().any(|&(phase, _)| phase == name)
}

fn is_hit(module: &Module) -> bool {
    !has_phase(module, "parse")
}

fn cached() -> (Compiler, TempDir) {
    let folder = tempfile::Builder::new().permissions(fs::Permissions::from_mode(0o700)).tempdir().unwrap();
    (Compiler::new().cache(true).cache_folder(folder.path()), folder)
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn a_saved_module_keeps_its_signatures_remarks_and_tiers() {
    let first = Compiler::new().swap_at_random(0).compile(&source("")).unwrap();
    while moved(&first).is_empty() {
        scale(&first, &mut [1.0], 1.0);
    }
    let mut saved = Vec::new();
    first.save(&mut saved).unwrap();
    let second = Compiler::new().load(&saved[..]).unwrap();
    assert!(is_hit(&second) && !second.report().diagnostics.is_empty());
    assert_eq!((second.functions(), &second.report().diagnostics), (first.functions(), &first.report().diagnostics));
    assert_eq!(moved(&second), ["scale"]);
    let mut x = [1.0, 2.0];
    assert_eq!((scale(&second, &mut x, 3.0), x), (1, [3.0, 6.0]));

    let refusal = |bytes: &[u8]| Compiler::new().load(bytes).unwrap_err().to_string();
    assert_eq!(refusal(&saved[..saved.len() - 1]), "cannot load the module: it is damaged or cut short");
    assert_eq!(refusal(b"func.func"), "cannot load the module: it is not a saved module");
}

#[test]
fn what_has_moved_up_is_there_after_a_hit() {
    let (compiler, _folder) = cached();
    let compile = || compiler.clone().swap_at_random(0).compile(&source("")).unwrap();
    drop(compile());
    let second = compile();
    while moved(&second).is_empty() {
        scale(&second, &mut [1.0], 1.0);
    }
    let third = compile();
    assert!(is_hit(&second) && is_hit(&third));
    assert_eq!((moved(&third), scale(&third, &mut [1.0], 1.0)), (vec!["scale".into()], 1));
}

#[test]
fn the_source_and_each_option_are_in_the_key() {
    let (compiler, folder) = cached();
    let others = [
        compiler.clone().level(Level::O0),
        compiler.clone().backend(Backend::Llvm),
        compiler.clone().relaxed_math(true),
        compiler.clone().check_bounds(true),
        compiler.clone().entry_point("pick"),
        compiler.clone().specialize("pick", 0, 5),
    ];
    for is_warm in [false, true] {
        for (compiler, factor) in others.iter().map(|other| (other, 2)).chain([(&compiler, 2), (&compiler, 3)]) {
            let module = compiler.compile(&table(5000, factor)).unwrap();
            assert_eq!((is_hit(&module), pick(&module, 5)), (is_warm, 5 * factor));
        }
    }
    fs::write(folder.path().join("notes.txt"), "not the cache's").unwrap();
    assert!(compiler.clear_cache().unwrap() > 8 * 20_000);
    assert_eq!(entries(folder.path()), [folder.path().join("notes.txt")]);
}

#[test]
fn a_damaged_or_foreign_entry_is_a_miss() {
    let (compiler, folder) = cached();
    let text = table(5000, 2);
    drop(compiler.compile(&table(5000, 3)).unwrap());
    let foreign = fs::read(&entries(folder.path())[0]).unwrap();
    compiler.clear_cache().unwrap();
    drop(compiler.compile(&text).unwrap());
    let path = &entries(folder.path())[0];
    let sound = fs::read(path).unwrap();
    let flipped = |at: usize| {
        let mut bytes = sound.clone();
        bytes[at] ^= 1 << (at % 8);
        bytes
    };
    let places = || (0..100).step_by(3).chain((100..sound.len()).step_by(sound.len() / 40)).chain([sound.len() - 1]);
    for bytes in places().map(flipped).chain(places().map(|at| sound[..at].to_vec())).chain([foreign]) {
        fs::write(path, bytes).unwrap();
        let module = compiler.compile(&text).unwrap();
        assert_eq!((is_hit(&module), pick(&module, 4999)), (false, 9998));
    }
    assert!(is_hit(&compiler.compile(&text).unwrap()));
}

/// The cache takes no lock and has no state in the process, so threads race as processes do.
#[test]
fn writers_readers_and_clearing_may_race() {
    let (compiler, _folder) = cached();
    let texts = [2, 3].map(|factor| (table(5000, factor), factor));
    std::thread::scope(|scope| {
        for thread in 0..4 {
            let (compiler, texts) = (&compiler, &texts);
            scope.spawn(move || {
                for (round, (text, factor)) in texts.iter().cycle().take(40).enumerate() {
                    assert_eq!(pick(&compiler.compile(text).unwrap(), 4000 + round), (4000 + round as u32) * factor);
                    if round % 8 == thread {
                        compiler.clear_cache().unwrap();
                    }
                }
            });
        }
    });
}

#[test]
fn the_cache_keeps_to_its_size_by_dropping_the_least_recently_used() {
    let (compiler, folder) = cached();
    let compiler = compiler.cache_bytes(70_000);
    let hits = [1, 2, 3, 1, 4, 1, 2].map(|factor| is_hit(&compiler.compile(&table(5000, factor)).unwrap()));
    assert_eq!(hits, [false, false, false, true, false, true, false]);
    assert_eq!(pick(&compiler.compile(&table(20_000, 2)).unwrap(), 9), 18);
    assert_eq!(entries(folder.path()).len(), 3);
}

#[test]
fn a_folder_that_others_can_write_is_not_used() {
    let (compiler, folder) = cached();
    drop(compiler.compile(&table(10, 2)).unwrap());
    assert_eq!(fs::metadata(&entries(folder.path())[0]).unwrap().permissions().mode() & 0o777, 0o600);
    fs::set_permissions(folder.path(), fs::Permissions::from_mode(0o770)).unwrap();
    assert!(!is_hit(&compiler.compile(&table(10, 2)).unwrap()));
}

#[test]
fn large_constants_are_lifted_out_of_the_text() {
    const LENGTH: u32 = 100_000;
    let inline = table(LENGTH, 3);
    let digits = hex((0..LENGTH).map(|at| at * 3));
    let resource = inline.replace(&format!("dense<\"0x{digits}\">"), "dense_resource<table.0>")
        + &format!(
            "\n{{-#\n dialect_resources: {{\n  builtin: {{\n   table.0: \"0x04000000{digits}\"\n  }}\n }}\n#-}}"
        );
    for backend in [Backend::Cranelift, Backend::Llvm] {
        for text in [&inline, &resource] {
            let module = Compiler::new().backend(backend).compile(text).unwrap();
            assert!(has_phase(&module, "read the weights"));
            assert_eq!([0, 77, 99_999].map(|at| pick(&module, at)), [0, 231, 299_997]);
        }
    }
    let refusal = |text: String| Compiler::new().compile(&text).unwrap_err().to_string();
    assert!(refusal(inline.replacen("0x00", "0xZZ", 1)).contains("hex digits"));
    assert!(refusal(inline.replacen("0x00", "0x", 1)).contains("size is invalid"));
    assert!(refusal(inline.replace("return %value", "return %nothing")).starts_with("<source>:4:19: error"));
}
