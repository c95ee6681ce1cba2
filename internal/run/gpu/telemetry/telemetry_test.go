//go:build linux

package telemetry

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/gpusim"
)

func TestAMDValues(t *testing.T) {
	for value, want := range map[string]float64{
		`{"value":37,"unit":"%"}`: 37, `37`: 37, `"37"`: 37, `"37 %"`: 37, `0`: 0, `100`: 100,
		`"N/A"`: -1, `{"value":"N/A","unit":"%"}`: -1, `{"value":37,"unit":"W"}`: -1, `null`: -1, `-3`: -1, `65535`: -1, `"NaN"`: -1,
	} {
		device := `{"gpu":0,"usage":{"gfx_activity":` + value + `}}`
		for _, text := range []string{device, "[" + device + "]", "[WARNING] {old}\r\n[1]\n" + `{"gpu_data":["N/A",{"gpu":1,"usage":"N/A"},` + device + "]}"} {
			all, _ := parseAMD(text)
			got := percent(all.of(&Device{SMIIndex: new(0)}).text("usage", "gfx_activity"))
			if (got == nil) != (want < 0) || got != nil && *got != want {
				t.Errorf("%s: got %v, want %v", text, got, want)
			}
		}
	}
}

func TestNode(t *testing.T) {
	for version, want := range map[string]string{"90402": "gfx942", "90010": "gfx90a", "110000": "gfx1100", "0": ""} {
		d, _ := parseNode("simd_count 4\nlocation_id 50441\ndomain 2\ndrm_render_minor 128\nunique_id 18446744073709551615\ngfx_target_version " + version)
		if d.Target != want || d.PCI != "0002:c5:01.1" || d.UUID != "GPU-ffffffffffffffff" {
			t.Errorf("%+v", d)
		}
	}
}

const nvidiaSample = "0, GPU-ab-12, 00000001:C5:00.0, [Not Supported], 3, 8192, A, B\r\nlost\n"

func TestNVIDIARow(t *testing.T) {
	rows, strays := parseNVIDIA(nvidiaSample)
	if r := rows[0]; r.PCI != "0001:c5:00.0" || r.Busy != nil || *r.Used != 3<<20 || r.Model != "A, B" || len(strays) != 1 {
		t.Errorf("%+v, %q", r, strays)
	}
}

func TestNewestWorkingROCm(t *testing.T) {
	root := gpusim.New(t, "amd", "amd-smi=broken")
	for version, kind := range map[string]string{"7.9": "7", "7.10": "7", "7.11": "broken"} {
		other := t.TempDir()
		if err := gpusim.Lay(other, "amd", "amd-smi="+kind); err != nil {
			t.Fatal(err)
		}
		if err := os.Rename(filepath.Join(other, "opt/rocm"), filepath.Join(root, "opt/rocm-"+version)); err != nil {
			t.Fatal(err)
		}
	}
	if h := Open(t.Context(), root, "", AMD); !strings.HasSuffix(h.amdSMI, "rocm-7.10/bin/amd-smi") || len(h.Failed) != 2 {
		t.Errorf("used %s after %q", h.amdSMI, h.Failed)
	}
}

// check holds for any input: figures are in range, and a key is a plain file name.
func check(t *testing.T, d Device, busy *float64) {
	t.Helper()
	if busy != nil && (*busy < 0 || *busy > 100) || PCI(d.PCI) != d.PCI || strings.ContainsAny(d.Key, "/.\x00") || (d.Key == "") == (d.Unreadable == "") {
		t.Errorf("%+v, %v", d, busy)
	}
}

func FuzzNode(f *testing.F) {
	f.Add("simd_count 4\nlocation_id 50441\ndomain 2\ndrm_render_minor 128\nunique_id 7\ngfx_target_version 90402", "37")
	f.Fuzz(func(t *testing.T, properties, figure string) {
		if d, isGPU := parseNode(properties); isGPU {
			check(t, d, percent(figure))
		}
		if n := size(figure + " B"); n != nil && *n >= 1<<53 {
			t.Error(*n)
		}
	})
}

func FuzzAMD(f *testing.F) {
	f.Add(`{"gpu_data":[{"gpu":0,"bdf":"0000:05:00.0","hip_id":0,"render":"renderD128","usage":{"gfx_activity":{"value":3,"unit":"%"}}}]}`)
	h := Host{root: f.TempDir()}
	f.Fuzz(func(t *testing.T, text string) {
		all, _ := parseAMD(text)
		for _, r := range all {
			d := h.deviceOf(r)
			check(t, d, percent(all.of(&d).text("usage", "gfx_activity")))
		}
	})
}

func FuzzNVIDIA(f *testing.F) {
	f.Add(nvidiaSample)
	f.Fuzz(func(t *testing.T, text string) {
		rows, _ := parseNVIDIA(text)
		for _, row := range rows {
			check(t, row.Device, row.Busy)
		}
	})
}

func FuzzMIGListing(f *testing.F) {
	f.Add("GPU 0: A100 (UUID: GPU-a)\n  MIG 1g.5gb     Device  0: (UUID: MIG-GPU-a/1/0)\r\n")
	f.Fuzz(func(t *testing.T, listing string) {
		for _, d := range parseInstances(listing, []Device{{UUID: "GPU-a"}}) {
			check(t, d, nil)
		}
	})
}
