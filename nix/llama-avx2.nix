# nixpkgs builds llama-cpp-python for the oldest x86-64. This is that build, with its one library of arithmetic
# compiled again for AVX2. glibc loads a library from `glibc-hwcaps/x86-64-v3` only on a processor that can run it.
{
  stdenv,
  cmake,
  ninja,
  python3Packages,
}:
let
  plain = python3Packages.llama-cpp-python;
in
python3Packages.toPythonModule (
  stdenv.mkDerivation {
    pname = "llama-cpp-python-avx2";
    inherit (plain) version src propagatedBuildInputs;

    nativeBuildInputs = [
      cmake
      ninja
    ];
    cmakeFlags = [
      "-DGGML_NATIVE=OFF"
    ]
    # All are part of x86-64-v3.
    ++ map (name: "-DGGML_${name}=ON") [
      "SSE42"
      "AVX"
      "AVX2"
      "BMI2"
      "F16C"
      "FMA"
    ];
    ninjaFlags = [ "ggml-cpu" ];

    installPhase = ''
      runHook preInstall
      mkdir "$out"
      cp -R ${plain}/lib "$out"
      chmod -R u+w "$out"
      faster="$out/${python3Packages.python.sitePackages}/llama_cpp/lib/glibc-hwcaps/x86-64-v3"
      mkdir -p "$faster"
      cp -P bin/libggml-cpu.so* "$faster"
      runHook postInstall
    '';
  }
)
