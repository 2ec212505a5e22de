"""`mem-with-model` names a read-only folder that holds the default model. MiniLM stands in for it here."""

import shutil

from memlib.base.paths import locate
from memlib.embed.catalog import BGE, place_of
from support.home import MINILM, MODEL_PATHS


def test_a_bundled_model_serves_with_no_download(home, models):
    bundle, cache = home.root / "bundle", home.root / "cache"
    bundle.mkdir()
    shutil.copy(place_of(MINILM, MODEL_PATHS).path, bundle / BGE.file)
    home.env |= {"MEM_MODEL": "default", "MEM_MODEL_CACHE": cache, "MEM_BUNDLED_MODELS": bundle}

    home.mem("add", "We deploy on Tuesdays")
    home.mem("embed")

    assert "Tuesdays" in home.mem("ask", "which weekday are releases shipped").stdout
    assert [path.name for path in bundle.iterdir()] == [BGE.file]
    assert not list(cache.glob("*.gguf*"))


def test_a_bundle_that_is_gone_is_passed_over(home):
    paths = locate({"MEM_MODEL_CACHE": "/cache", "MEM_BUNDLED_MODELS": str(home.root / "collected")})
    assert place_of("default", paths).path == f"/cache/{BGE.file}"
