# Refuses an include that runs backward.  Run it in src/, on every source and header.
# docs/architecture.md has the picture.

BEGIN {
	# A layer is a directory.  It may include itself, and the layers that are listed for it.
	sees["base"] = ""
	sees["abi"] = "base"
	sees["cluster"] = "base"
	sees["symbols"] = "base"
	sees["record"] = "base cluster"
	sees["job"] = "base abi cluster record"
	sees["sources"] = sees["job"] " job"
	sees["hwinfo"] = sees["sources"] " sources"
	sees["run"] = sees["sources"] " sources"
	sees["gather"] = sees["run"] " run"
	sees["output"] = "base cluster record"
	sees["cli"] = sees["output"] " output"
	sees["cli/measure"] = sees["run"] " run output cli"
	sees["programs/timem"] = sees["cli/measure"] " cli/measure"
	sees["programs/run"] = sees["programs/timem"]
	sees["programs/mpi"] = sees["programs/timem"] " gather"
	sees["programs/bench"] = sees["programs/timem"]
	sees["programs/avail"] = sees["programs/timem"] " hwinfo"
	sees["programs/probe"] = sees["hwinfo"] " hwinfo"
	sees["programs/planner"] = "base abi symbols"
	sees["programs/report"] = sees["cli"] " cli"
	sees["programs/sampler"] = sees["job"] " job symbols"
	sees["libpreload"] = "base abi"
}

function layer_of(path) {
	while (sub(/\/[^\/]*$/, "", path))
		if (path in sees)
			return path
	return ""
}

function refuse(message) {
	printf "src/%s:%d: %s\n", file, FNR, message
	status = 1
}

FNR == 1 {
	file = FILENAME
	sub(/^\.\//, "", file)
	if ((layer = layer_of(file)) == "")
		refuse("this directory is not listed in mk/layers.awk")
}

/^[ \t]*#[ \t]*include[ \t]*["<]/ && layer != "" {
	split($0, parts, /["<>]/)
	other = layer_of(parts[2])
	if (parts[2] ~ /(^|\/)\.\.\//)
		refuse("give the path of " parts[2] " from src/")
	else if (other != "" && other != layer && !index(" " sees[layer] " ", " " other " "))
		refuse(layer " may not include " parts[2])
}

END {
	exit status
}
