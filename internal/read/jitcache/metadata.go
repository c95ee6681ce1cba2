package jitcache

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/internal/read/filekind"
	"github.com/spillstat/spillstat/metrics"
)

// metadata is an entry's NAME.json: the options of the compile, and what a launch needs.
type metadata struct {
	Hash    string `json:"hash"`
	Version string `json:"triton_version"`
	Warps   int    `json:"num_warps"` // with those of warp specialization
	Stages  int    `json:"num_stages"`
	Shared  *int   `json:"shared"` // bytes that are given at launch
	Columns uint16 `json:"tmem_size"`

	options map[string]any // every key that can affect the code
}

func isMetadata(head []byte) bool {
	return bytes.Contains(head, []byte(`"num_warps"`)) && bytes.Contains(head, []byte(`"shared"`)) && filekind.OfJSON(head) == filekind.OtherJSON
}

const mostJSON = 1 << 20

// readWinner returns the entry that Inductor's NAME.best_config names. Without one, as in older
// releases or a damaged file, it returns "", and every candidate is judged.
func readWinner(r io.Reader) string {
	var choice struct {
		Entry string `json:"triton_cache_hash"`
	}
	if err := json.NewDecoder(io.LimitReader(r, mostJSON)).Decode(&choice); err != nil {
		return ""
	}
	return choice.Entry
}

func readMetadata(r io.Reader) (*metadata, error) {
	data, err := io.ReadAll(io.LimitReader(r, mostJSON))
	if err != nil {
		return nil, err
	}
	m := new(metadata)
	if err := json.Unmarshal(data, &m.options); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(data, m); err != nil {
		return nil, err
	}
	if m.Shared == nil || *m.Shared < 0 || *m.Shared >= metrics.Unbounded || m.Warps <= 0 {
		return nil, errors.New(`"shared" and "num_warps" must be whole numbers`)
	}
	for _, key := range []string{"hash", "name", "triton_version", "extern_libs"} { // the last holds paths
		delete(m.options, key)
	}
	return m, nil
}

// addLaunch records what a launch asks for besides shared memory, where the binary does not say it.
// Older cubins state only a bound on the block, and LLVM drops a bound that no GPU allows.
func (m *metadata) addLaunch(k *metrics.Kernel) {
	k.Launch.TensorColumns = m.Columns
	threads := uint16(min(min(m.Warps, math.MaxUint16)*int(k.Launch.WaveSize), math.MaxUint16))
	if threads > target.MostThreads || k.IsNVIDIA() && k.Launch.MinWorkgroup == 0 {
		k.Launch.MinWorkgroup = threads
	}
}

// tunables are the options besides warps and stages that an autotuner varies, with the value that
// a variant leaves out.
var tunables = []struct {
	key   string
	usual float64
}{{"num_ctas", 1}, {"maxnreg", 0}, {"waves_per_eu", 0}, {"matrix_instr_nonkdim", 0}, {"kpack", 1}}

func (m *metadata) fields() (fields []string) {
	for _, t := range tunables {
		if value, given := m.options[t.key].(float64); given && value != t.usual {
			fields = append(fields, fmt.Sprint(t.key, "=", value))
		}
	}
	return fields
}
