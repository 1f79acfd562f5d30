//! Compiles the C++ bridge, and stands in for the `libMLIR-C.so` that Debian does not ship.

use std::error::Error;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{env, fs, thread};

type Outcome<T> = Result<T, Box<dyn Error + Send + Sync>>;

fn main() -> Outcome<()> {
    let prefix = skewer_build::llvm_prefix();
    let out = PathBuf::from(env::var("OUT_DIR")?);
    build_bridge(&prefix, &out)?;
    write_c_api_script(&prefix.join("lib"), &out)?;
    println!("cargo:rustc-link-search={}", out.display());
    println!("cargo:rustc-env=SKEWER_LLVM_PREFIX={}", prefix.display());
    skewer_build::link();
    Ok(())
}

fn build_bridge(prefix: &Path, out: &Path) -> Outcome<()> {
    println!("cargo:rerun-if-changed=bridge");
    // g++ spells template names differently, which gives traits other TypeIDs than libMLIR.so has.
    let compiler = prefix.join("bin/clang++");
    let mut build = cc::Build::new();
    // The flags are the same in every profile, so that all share one set of objects.
    build.cpp(true).compiler(compiler).std("c++17").opt_level(2).debug(false).define("NDEBUG", None);
    build.flag(format!("-isystem{}", prefix.join("include").display()));
    build.flags(["-fno-exceptions", "-fno-rtti", "-Wno-unused-parameter"]);

    let cache = env::var_os("SKEWER_BRIDGE_CACHE").map_or_else(|| out.to_owned(), PathBuf::from);
    fs::create_dir_all(&cache)?;
    let tool = build.try_get_compiler()?;
    let toolchain = (tool.args(), fs::read(prefix.join("include/llvm/Config/llvm-config.h"))?);
    let (mut objects, mut missing) = (Vec::new(), Vec::new());
    for source in files_in(Path::new("bridge"), |name| name.ends_with(".cpp"))? {
        let mut hasher = DefaultHasher::new();
        toolchain.hash(&mut hasher);
        hash_with_headers(&source, &mut hasher)?;
        let object = cache.join(format!("{:016x}.o", hasher.finish()));
        if !object.exists() {
            missing.push((source, object.clone()));
        }
        objects.push(object);
    }

    let missing = Mutex::new(missing);
    let next = || missing.lock().ok()?.pop();
    let work = || std::iter::from_fn(next).try_for_each(|(source, object)| compile(&tool, &source, &object));
    let jobs = env::var("NUM_JOBS")?.parse()?;
    thread::scope(|scope| {
        let workers: Vec<_> = (0..jobs).map(|_| scope.spawn(work)).collect();
        workers.into_iter().try_for_each(|worker| worker.join().map_err(|_| "a compiler thread panicked")?)
    })?;
    Ok(build.objects(objects).try_compile("skewer_bridge")?)
}

/// Hashes a file and those of the bridge's headers that it includes.
fn hash_with_headers(file: &Path, hasher: &mut DefaultHasher) -> Outcome<()> {
    let text = fs::read_to_string(file)?;
    text.hash(hasher);
    let included = text.lines().filter_map(|line| line.strip_prefix("#include \"")?.strip_suffix('"'));
    let mut own = included.map(|name| file.with_file_name(name)).filter(|header| header.exists());
    own.try_for_each(|header| hash_with_headers(&header, hasher))
}

fn compile(tool: &cc::Tool, source: &Path, object: &Path) -> Outcome<()> {
    // Another build may share the cache, so the object appears only once it is whole.
    let partial = object.with_extension(std::process::id().to_string());
    if !tool.to_command().arg("-c").arg(source).arg("-o").arg(&partial).status()?.success() {
        return Err(format!("{} did not compile", source.display()).into());
    }
    Ok(fs::rename(partial, object)?)
}

/// Writes a linker script that groups the C API's static archives under the shared library's name.
fn write_c_api_script(libraries: &Path, out: &Path) -> Outcome<()> {
    if libraries.join("libMLIR-C.so").exists() {
        return Ok(());
    }
    let archives = files_in(libraries, |name| name.starts_with("libMLIRCAPI") && name.ends_with(".a"))?;
    let quoted: Vec<String> = archives.iter().map(|path| format!("\"{}\"", path.display())).collect();
    Ok(fs::write(out.join("libMLIR-C.so"), format!("GROUP({} -lMLIR)\n", quoted.join(" ")))?)
}

fn files_in(folder: &Path, wanted: impl Fn(&str) -> bool) -> Outcome<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_name().to_str().is_some_and(&wanted) {
            files.push(entry.path());
        }
    }
    files.sort();
    Ok(files)
}
