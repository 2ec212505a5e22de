module: {
  name = "mem";

  nodes.machine = {
    imports = [ module ];
    virtualisation.memorySize = 2048;
    users.users = {
      first.isNormalUser = true;
      second.isNormalUser = true;
    };
    programs.mem = {
      enable = true;
      settings = {
        model = "none";
        search.limit = 7;
      };
    };
    services.mem = {
      enable = true;
      keyFile = "/run/mem-key";
    };
    systemd.services.mem-key = {
      requiredBy = [ "mem.service" ];
      before = [ "mem.service" ];
      serviceConfig = {
        Type = "oneshot";
        RemainAfterExit = true;
        UMask = "0077";
      };
      script = "head -c 24 /dev/urandom | base64 > /run/mem-key";
    };
  };

  testScript = ''
    import shlex

    def run(user, command):
        return machine.succeed(f"su - {user} -c {shlex.quote(command)}")

    machine.wait_for_unit("mem.service")
    machine.wait_for_open_port(7411)

    with subtest("every user has the programs"):
        for program in "${toString (import ./project.nix).programs}".split():
            run("first", f"{program} --version")

    with subtest("a user's settings override the system's"):
        assert run("first", "mem config get search.limit").strip() == "7"
        run("first", "mem config set search.limit 3")
        assert run("first", "mem config get search.limit").strip() == "3"

    with subtest("code is parsed with no network"):
        run("first", "mkdir shop && echo 'def total_price(): pass' > shop/cart.py")
        run("first", "cd shop && mem index")
        assert "cart.py" in run("first", "cd shop && mem symbol total_price")

    with subtest("a memory travels through the server, with the key alone"):
        server = "MEM_URL=http://127.0.0.1:7411"
        key = machine.succeed("cat /run/mem-key").strip()
        run("first", "mem add --scope user 'Deploys go out on Tuesdays'")
        run("first", f"{server} MEM_API_KEY={key} mem sync")
        run("second", f"! {server} MEM_API_KEY=not-the-key-of-this-server mem sync")
        assert "Tuesdays" not in run("second", "mem list")
        run("second", f"{server} MEM_API_KEY={key} mem sync")
        assert "Tuesdays" in run("second", "mem list")
  '';
}
