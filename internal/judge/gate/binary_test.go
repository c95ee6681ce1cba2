package gate

import (
	"path/filepath"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/scan"
)

// checkPair judges each kernel of one compile from its log and from its binary, by
// every rule whose limit is near enough to matter.
func checkPair(t *testing.T, logPath, binaryPath string) {
	t.Helper()
	fromLog := map[string]*metrics.Kernel{}
	log, binary := scan.File(logPath), scan.File(binaryPath)
	if len(log.Kernels) == 0 || len(log.Kernels) != len(binary.Kernels) {
		t.Fatalf("%s has %d kernels and %s has %d", logPath, len(log.Kernels), binaryPath, len(binary.Kernels))
	}
	for i := range log.Kernels {
		fromLog[log.Kernels[i].Name] = &log.Kernels[i]
	}
	sums := []rule.Sum{rule.Defaults()[0].Sum}
	for _, m := range metrics.All() {
		sums = append(sums, rule.Sum{m})
	}
	for i := range binary.Kernels {
		b := &binary.Kernels[i]
		l := fromLog[b.Name]
		l.Target = b.Target
		if l.IsNVIDIA() { // the log's occupancy is for the best size of block
			l.Launch = b.Launch
			l.Set(metrics.Occupancy, metrics.Unknown)
		}
		l.Derive()
		for _, s := range sums {
			// From sm_90 a cubin counts the 1 KiB of shared memory that the system reserves.
			checkSum(t, s, l, b, b.IsNVIDIA() && s[0] == metrics.LDS)
		}
	}
}

func checkSum(t *testing.T, s rule.Sum, l, b *metrics.Kernel, mayExceed bool) {
	t.Helper()
	value, _ := s.Bounds(l)
	least, most := s.Bounds(b)
	for _, limit := range []int{0, max(value-1, 0), value, value + 1, 256} {
		for _, isMin := range []bool{false, true} {
			r := rule.Rule{Sum: s, Limit: limit, Min: isMin}
			byLog, byBinary := r.Judge(l), r.Judge(b)
			if mayExceed && (isMin || byLog == rule.Pass) {
				continue
			}
			if byLog == rule.Fail && byBinary == rule.Pass || least == most && byLog != rule.Unknown && byLog != byBinary {
				t.Errorf("%s: the log says %s and the binary %s\n%s\n%s", r, byLog, byBinary, testenv.Describe(l), testenv.Describe(b))
			}
		}
	}
}

func TestBinaryNeverPassesWhatItsLogFails(t *testing.T) {
	sample := func(name string) string { return filepath.Join(testenv.Root(t), "testdata", name) }
	checkPair(t, sample("metrics.log"), sample("amd/model.co"))
	checkPair(t, sample("nvidia/model.log"), sample("nvidia/model.fatbin"))
	checkPair(t, sample("nvidia/linked.log"), sample("nvidia/linked.cubin"))
}

func TestSharedBinariesAgreeWithTheirLogs(t *testing.T) {
	for log, binary := range map[string]string{
		"clang19-gfx90a.log":       "amd/clang19-v5-gfx90a.co",
		"clang19-gfx1030.log":      "amd/clang19-v5-gfx1030.co",
		"clang22-gfx908.log":       "amd/clang22-v6-gfx908.co",
		"clang22-gfx90a.log":       "amd/clang22-v6-gfx90a.co",
		"clang22-gfx1201.log":      "amd/clang22-v6-gfx1201.co",
		"clang22-calls-gfx90a.log": "amd/clang22-v6-calls-gfx90a.co",
		"clang15-calls-gfx90a.log": "amd/clang15-v4-calls-gfx90a.co",
		"clang15-gfx90a.log":       "asm/clang15-gfx90a.s",
		"ptxas12-sm_75.log":        "nvidia/cuda12-sm_75.cubin",
		"ptxas12-sm_120.log":       "nvidia/cuda12-sm_120.cubin",
		"ptxas12-warn-sm_90a.log":  "nvidia/cuda12-sm_90a.cubin",
		"ptxas12-calls-sm_80.log":  "nvidia/cuda12-calls-sm_80.cubin",
		"ptxas12-rdc-sm_80.log":    "nvidia/cuda12-rdc-sm_80.cubin",
		"ptxas13-sm_100.log":       "nvidia/cuda13-sm_100.cubin",
	} {
		checkPair(t, testenv.Shared(t, "artifacts/logs/"+log)[0], testenv.Shared(t, "artifacts/"+binary)[0])
	}
}
