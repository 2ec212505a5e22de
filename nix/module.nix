self:
{
  config,
  lib,
  pkgs,
  utils,
  ...
}:
let
  inherit (lib) mkOption types;
  program = config.programs.mem;
  service = config.services.mem;
  toml = pkgs.formats.toml { };
in
{
  options.programs.mem = {
    enable = lib.mkEnableOption "mem, long-term memory for coding agents, for every user";
    package = mkOption {
      type = types.package;
      default = self.packages.${pkgs.stdenv.hostPlatform.system}.mem;
      defaultText = lib.literalExpression "mem.packages.\${system}.mem";
      description = "The build of mem to install and to serve with.";
    };
    settings = mkOption {
      inherit (toml) type;
      default = { };
      example.gate.mode = "strict";
      description = "Defaults in /etc/mem/config.toml, which each user's own settings override.";
    };
  };

  options.services.mem = {
    enable = lib.mkEnableOption "`mem serve`, which offers a store to other machines";
    keyFile = mkOption {
      type = types.str; # a Nix path would be copied to the store
      example = "/run/secrets/mem-key";
      description = "The file that holds the key. Only root needs to be able to read it.";
    };
    host = mkOption {
      type = types.str;
      default = "127.0.0.1";
      description = "The address to listen on.";
    };
    port = mkOption {
      type = types.port;
      default = 7411;
      description = "The port to listen on, 1024 or above.";
    };
    openFirewall = mkOption {
      type = types.bool;
      default = false;
      description = "Whether to open the port. The server speaks plain HTTP.";
    };
    extraArgs = mkOption {
      type = types.listOf types.str;
      default = [ ];
      example = [ "--max-body=64" ];
      description = "More arguments for `mem serve`.";
    };
  };

  config = lib.mkMerge [
    (lib.mkIf program.enable { environment.systemPackages = [ program.package ]; })

    (lib.mkIf ((program.enable || service.enable) && program.settings != { }) {
      environment.etc."mem/config.toml".source = toml.generate "mem-config.toml" program.settings;
    })

    (lib.mkIf service.enable {
      assertions = [
        {
          assertion = lib.hasPrefix "/" service.keyFile && !lib.hasPrefix builtins.storeDir service.keyFile;
          message = "services.mem.keyFile must be a full path outside the Nix store, which every user can read.";
        }
        {
          assertion = service.port >= 1024;
          message = "services.mem.port must be 1024 or above, as the server has no privileges.";
        }
      ];

      networking.firewall.allowedTCPPorts = lib.optionals service.openFirewall [ service.port ];

      systemd.services.mem = {
        description = "mem's server";
        wantedBy = [ "multi-user.target" ];
        wants = [ "network-online.target" ];
        after = [ "network-online.target" ];
        restartTriggers = [ (builtins.toJSON program.settings) ];
        environment = {
          HOME = "/var/lib/mem";
          MEM_HOME = "/var/lib/mem";
        };
        serviceConfig = import ./hardening.nix // {
          # %d, the credentials folder, must not be escaped.
          ExecStart = "${program.package}/bin/mem serve --key-file %d/key ${
            utils.escapeSystemdExecArgs (
              [
                "--host=${service.host}"
                "--port=${toString service.port}"
              ]
              ++ service.extraArgs
            )
          }";
          LoadCredential = [ "key:${service.keyFile}" ];
          StateDirectory = "mem";
          StateDirectoryMode = "0700";
          WorkingDirectory = "/var/lib/mem";
          Restart = "on-failure";
          RestartSec = 5;
        };
      };
    })
  ];
}
