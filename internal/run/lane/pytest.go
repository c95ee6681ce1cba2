//go:build linux

package lane

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spillstat/spillstat/junit"
)

// This file runs a lane of pytest. The plugin and the report's path are passed through the
// environment, so that the command can be anything that ends in pytest.

var (
	pluginModule   = strings.TrimSuffix(junit.PluginFile, ".py")
	pluginOption   = "-p " + pluginModule + " "
	setsPythonPath = regexp.MustCompile(`(^|[\s;&|('"])PYTHONPATH=`)
)

func (j *job) pytest(ctx context.Context, item string) {
	plugins, evidence := filepath.Join(j.work, "plugin"), filepath.Join(j.work, "relevance.json")
	if err := installPlugin(plugins, evidence); err != nil {
		j.fault(NotSetUp, j.Name+"-plugin", junit.Harness, "%v", err)
		return
	}
	report := j.getenv("SPILLRUN_JUNIT")
	options := pluginOption + "--continue-on-collection-errors --junitxml=" + shellquote.Join(report)
	if j.Launches {
		options += " -o junit_logging=all"
	}
	j.setenv("PYTEST_ADDOPTS", options+" "+j.getenv("PYTEST_ADDOPTS"), "SPILLSTAT_RELEVANCE_OUT", evidence,
		"SPILLSTAT_JUNIT_COPY", report, // for a command with a --junitxml of its own, which wins over ours
		"SPILLRUN_PLUGINS", plugins, "PYTHONPATH", strings.TrimSuffix(plugins+":"+j.getenv("PYTHONPATH"), ":"))
	// A command that sets its own path must keep the plugin's folder on it.
	j.script = setsPythonPath.ReplaceAllString(j.Lane.Run, `${0}"$$SPILLRUN_PLUGINS":`)
	j.runAndRead(ctx, item, evidence)
}

// installPlugin writes the plugin into a folder, and removes the evidence of an earlier run.
func installPlugin(folder, evidence string) error {
	if err := os.RemoveAll(evidence); err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, junit.PluginFile), []byte(junit.Plugin()), 0o666)
}

// lostThePlugin reports whether pytest could not start because a script replaced PYTHONPATH.
func lostThePlugin(out outcome) bool {
	if out.OK() {
		return false
	}
	for line := range out.lines {
		if strings.Contains(line, "No module named '"+pluginModule+"'") {
			return true
		}
	}
	return false
}

// dropPlugin lets the tests run without the plugin. They then have no evidence for a tier.
func (j *job) dropPlugin() {
	j.setenv("PYTEST_ADDOPTS", strings.Replace(j.getenv("PYTEST_ADDOPTS"), pluginOption, "", 1))
	warning := "the lane " + j.Name + " ran again without spillstat's plugin, so its tests have no measured tier: " +
		"a script replaced PYTHONPATH; have it add to the variable, as in PYTHONPATH=src:$PYTHONPATH"
	if !slices.Contains(j.res.Warnings, warning) {
		j.res.Warnings = append(j.res.Warnings, warning)
	}
}
