# The programs that the tests run, in one folder: their scrubbed PATH keeps only the folder that holds git.
{
  lib,
  stdenv,
  buildEnv,
  bashInteractive,
  coreutils,
  dbus,
  espeak-ng,
  findutils,
  gh,
  gitMinimal,
  gnugrep,
  gnused,
  jq,
  libnotify,
  procps,
  util-linux,
}:
buildEnv {
  name = "mem-test-tools";
  pathsToLink = [ "/bin" ];
  ignoreCollisions = true; # three of them have a `kill`
  paths = [
    bashInteractive
    coreutils
    dbus
    espeak-ng
    findutils
    gh
    gitMinimal
    gnugrep
    gnused
    jq
    libnotify
  ]
  ++ lib.optionals stdenv.hostPlatform.isLinux [
    procps
    util-linux
  ];
}
