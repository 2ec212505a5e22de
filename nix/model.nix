# The default model: the same pin as in lib/memlib/embed/catalog.py.
{ fetchurl, linkFarm }:
let
  name = "bge-small-en-v1.5-q8_0.gguf";
  revision = "d32f8c040ea3b516330eeb75b72bcc2d3a780ab7";
  path = fetchurl {
    url = "https://huggingface.co/CompendiumLabs/bge-small-en-v1.5-gguf/resolve/${revision}/${name}";
    sha256 = "ec38e8da142596baa913124ae50550de284b6916bf59577ef2f0cb9660c2f514";
  };
in
# mem knows the file by its name, to which the store would add a hash.
linkFarm "mem-models" [ { inherit name path; } ]
