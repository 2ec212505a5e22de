def test_links_are_walked_to_a_depth_as_a_tree_json_or_mermaid(home, mem):
    a, b, c = (mem.add(text).id for text in ('Say "hi" <b>\n`x`]', "second", "third"))
    mem.link(a, b, "derived_from")
    mem.link(c, b, "supports")

    tree = home.mem("graph", a).stdout.splitlines()
    assert tree[1:] == [f"└─ derived from {b}  second", f"   └─ supported by {c}  third"]
    assert [node["id"] for node in home.json("graph", a, "--depth", "1")["nodes"]] == [a, b]
    assert home.mem("graph", a, "--depth", "1", "--mermaid").stdout.splitlines() == [
        "flowchart LR",
        f'    m_{a}["{a} Say #34;hi#34; #60;b#62; #96;x#96;#93;"]',
        f'    m_{b}["{b} second"]',
        f"    m_{a} -->|derived from| m_{b}",
    ]
