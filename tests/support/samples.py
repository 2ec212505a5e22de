"""A small file in each language of which mem reads only the definitions. `name` has a 19, and something else a 77."""

from typing import NamedTuple


class Sample(NamedTuple):
    path: str
    text: str
    names: list[str]
    name: str
    lines: tuple[int, int]
    spellings: list[str]
    restyling: tuple[str, str]

    @property
    def restyled(self):
        assert self.restyling[0] in self.text
        return self.text.replace(*self.restyling)


SAMPLES = [
    Sample(
        "bin/pay",
        "#!/usr/bin/env bash\nreadonly LIMIT=77\ncart::total() {\n  local net=$1\n  echo $((net * 19))\n}\n",
        ["LIMIT", "cart.total"],
        "cart.total",
        (3, 6),
        ["cart::total", "total"],
        ("$1\n  echo ", "$1; echo \\\n    "),
    ),
    Sample(
        "schema.sql",
        'CREATE TABLE IF NOT EXISTS shop."Totals" (\n  vat int DEFAULT 19\n);\ncreate view big as select 77;\n',
        ["shop.Totals", "big"],
        "shop.Totals",
        (1, 3),
        ["totals", "SHOP.TOTALS"],
        ("\n  vat int DEFAULT", " -- why\n vat /* how */ INT default"),
    ),
    Sample(
        "cart.lua",
        "local json = require('json')\nlocal Cart = {}\nfunction Cart:total(net)\n  return net * 19\nend\n"
        "Cart.limit = function() return 77 end\n",
        ["Cart", "Cart.total", "Cart.limit"],
        "Cart.total",
        (3, 5),
        ["Cart:total", "total"],
        ("\n  return net * ", " -- why\n    return net*"),
    ),
    Sample(
        "Cart.scala",
        "class Cart(net: Int) {\n  def total: Int = {\n    val vat = 19\n    net * vat\n  }\n}\n"
        "object Cart {\n  val limit = 77\n}\n",
        ["Cart", "Cart.total", "Cart.limit"],
        "Cart.total",
        (2, 5),
        ["Cart#total", "total"],
        ("net * vat", "/* why */ net*vat // how"),
    ),
    Sample(
        "cart.ex",
        "defmodule Shop.Cart do\n  @limit 77\n  @spec total(integer) :: integer\n  def total(0), do: 0\n"
        "  def total(net) when net > 0 do\n    round(net * 19)\n  end\n  defp empty?, do: true\nend\n",
        ["Shop.Cart", "Shop.Cart.limit", "Shop.Cart.total", "Shop.Cart.empty?"],
        "Shop.Cart.total",
        (4, 7),
        ["Cart.total/1", "total"],
        ("  @spec", '  # why\n  @doc "With VAT"\n  @spec'),
    ),
    Sample(
        "cart.dart",
        "const limit = 77;\nclass Cart {\n  Cart.empty();\n  @override\n"
        "  int get total {\n    return net * 19;\n  }\n}\n",
        ["limit", "Cart", "Cart.empty", "Cart.total"],
        "Cart.total",
        (4, 7),
        ["Cart.total"],
        ("  @override\n  int get total {", "  /// With VAT.\n  @override int get total // why\n  {"),
    ),
    Sample(
        "cart.zig",
        'const std = @import("std");\nconst limit = 77;\npub const Cart = struct {\n'
        "    pub fn total(net: u8) u8 {\n        const vat = 19;\n        return net * vat;\n    }\n};\n",
        ["limit", "Cart", "Cart.total"],
        "Cart.total",
        (4, 7),
        ["Cart.total"],
        ("    pub fn total(net: u8)", "    /// With VAT.\n    pub fn total(\n        net: u8, // why\n    )"),
    ),
    Sample(
        "Cart.hs",
        "module Cart where\ndata Cart = Cart Int\ntotal :: Int -> Int\ntotal 0 = 0\ntotal net = net * vat\n"
        "  where vat = 19\ninstance Show Cart where\n  show _ = show 77\na <+> b = a\n",
        ["Cart", "total", "Show Cart", "Show Cart.show", "<+>"],
        "total",
        (3, 6),
        ["total"],
        ("total 0 = 0\n", "-- | With VAT.\ntotal 0 =\n  0 -- why\n\n"),
    ),
    Sample(
        "shop.nix",
        "{ pkgs }:\nlet limit = 77; in {\n  services.shop = {\n    total = net:\n      net * 19;\n  };\n}\n",
        ["limit", "services.shop", "services.shop.total"],
        "services.shop.total",
        (4, 5),
        ["shop.total"],
        ("net:\n      net * ", "net: /* why */ net  *  "),
    ),
    Sample(
        "main.tf",
        'resource "aws_s3_bucket" "logs" {\n  days = 19\n}\nvariable "logs" {\n  default = 77\n}\n'
        'data "aws_region" "here" {}\nlocals {\n  total = 1\n}\n',
        ["aws_s3_bucket.logs", "var.logs", "data.aws_region.here", "local.total"],
        "aws_s3_bucket.logs",
        (1, 3),
        ["aws_s3_bucket.logs", "resource.aws_s3_bucket.logs", 'resource "aws_s3_bucket" "logs"'],
        ("  days = ", "  # why\n  days    = "),
    ),
    Sample(
        "guide.md",
        "# Shop\n\n## Taxes\n\n### The total in v1.2\n\nIt has 19 per cent on top.\n\n## Limits\n\nUp to 77.\n",
        ["Shop", "Taxes", "Taxes.The total in v1.2", "Limits"],
        "Taxes.The total in v1.2",
        (5, 7),
        ["The total in v1.2", "the-total-in-v12", "### The total in v1.2", "Taxes > The total in v1.2"],
        ("It has ", "<!-- why -->\nIt\nhas "),
    ),
]
