# The Python package is installed as its source, for `pip install PREFIX/share/timem/python`.
nobase_dist_pkgdata_DATA = python/pyproject.toml python/backend.py python/timem/__init__.py \
	python/timem/py.typed
