//go:build linux

package manual

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
	"go.yaml.in/yaml/v3"
)

func readYAML(t *testing.T, name string, into any) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(testenv.Sample(t, "../"+name)), into); err != nil {
		t.Fatal(err)
	}
}

// pullRequest leaves a shallow clone of a branch that spills, and has made its own baseline say so.
const pullRequest = `
git init -q -b main origin
cd origin
mkdir ci src 'my build'
touch src/change.hip
spillstat scan ../testdata/diff/base.log -o ci/kernels.json
git add .; git commit -qm base
git checkout -qb topic
spillstat scan ../testdata/diff/head.log -o ci/kernels.json -o ci/new.json
git add .; git commit -qm head
cd ..
git clone -q --depth=1 --branch=topic "file://$PWD/origin" checkout
cd checkout
mkdir 'my build'
cp ../testdata/diff/head.log 'my build/1.log'
`

func TestTheGitLabJob(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "git")
	var jobs map[string]struct {
		Script []string
		Rules  []struct{ If string }
	}
	readYAML(t, "integrations/gitlab/spillstat.yml", &jobs)
	if rules := jobs[".spillstat"].Rules; len(rules) == 0 || rules[0].If != "$CI_MERGE_REQUEST_ID" {
		t.Errorf("with the rules %q, the job misses merge request pipelines or their children", rules)
	}
	newDesk(t).run(t, pullRequest+`
job() { sh -ec `+quote(strings.Join(jobs[".spillstat"].Script, "\n"))+`; }
export SPILLSTAT_PATHS=../testdata/diff/head.log SPILLSTAT_BASELINE=ci/kernels.json
exits 0 job
CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main exits 1 job
grep 'failures="1"' spillstat.xml
test -s spillstat.html
SPILLSTAT_BASELINE= exits 1 job
grep 'failures="2"' spillstat.xml
SPILLSTAT_BASELINE=ci/new.json CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main exits 2 'job 2>log'
grep 'the target branch has no baseline' log
CI_MERGE_REQUEST_TARGET_BRANCH_NAME=gone exits 2 job

# A diff fails the regressions too, until a list accepts them.
(
export SPILLSTAT_MODE=diff CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main
exits 1 job
grep 'failures="5"' spillstat.xml
spillstat ignore add accepted.txt --base ../testdata/diff/base.log $SPILLSTAT_PATHS --reason why
SPILLSTAT_ARGS=--ignore=accepted.txt exits 0 job
SPILLSTAT_BASELINE= exits 2 job
SPILLSTAT_MODE=scan exits 2 job
)

# A branch pipeline does not know the target, and takes the default branch for it.
export CI_DEFAULT_BRANCH=main
CI_COMMIT_BRANCH=topic exits 1 job
CI_COMMIT_BRANCH=main exits 0 job
CI_COMMIT_BRANCH=topic CI_COMMIT_REF_PROTECTED=true exits 1 job
CI_COMMIT_BRANCH=release/1 SPILLSTAT_BRANCHES='next release/*' exits 0 job

# A branch is not blamed for a spill that its target has cured since they parted.
(
cd ../origin
git checkout -qb cured topic
git checkout -q main -- ci/kernels.json
git commit -qm cure
)
CI_MERGE_REQUEST_TARGET_BRANCH_NAME=cured exits 0 job

# The author of a fork controls its main branch too.
git clone -q --bare ../origin ../parent.git
git -C ../origin branch -f main topic
CI_PROJECT_ID=2 CI_MERGE_REQUEST_PROJECT_ID=1 CI_MERGE_REQUEST_PROJECT_URL=file://$PWD/../parent CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main exits 1 job

# With none of its own, the job leaves the configuration's baseline alone.
printf '[check]\nbaseline = "ci/kernels.json"\n' >spillstat.toml
SPILLSTAT_BASELINE= exits 0 job
`)
}

func TestTheSlurmMergeMissesNoShard(t *testing.T) {
	t.Parallel()
	testenv.PoCL(t)
	newDesk(t).run(t, `
SLURM_ARRAY_TASK_ID=0 SLURM_ARRAY_TASK_MIN=0 SLURM_ARRAY_TASK_COUNT=4 bash integrations/slurm/shard.sbatch examples/kernels/kernels.toml results
exits 0 'bash integrations/slurm/merge.sbatch results 1'
exits 2 'bash integrations/slurm/merge.sbatch results 4'
`)
}

func TestTheCMakeModule(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "cmake")
	d := newDesk(t)
	const lists = `cmake_minimum_required(VERSION 3.17)
project(p CXX)
add_library(objects OBJECT testdata/src/model.hip examples/cmake/filters.hip)
set_source_files_properties(testdata/src/model.hip examples/cmake/filters.hip PROPERTIES LANGUAGE CXX)
target_compile_options(objects PRIVATE -xhip -nogpulib -nogpuinc -O3 --offload-arch=gfx908 -DTAPS=4)
add_library(archive STATIC $<TARGET_OBJECTS:objects>)
include(integrations/cmake/Spillstat.cmake)
enable_testing()
spillstat_check(objects MAX vgpr_spill=0 scratch=200 IGNORE "my list.txt" OPTIONS --min-kernels 8)
spillstat_check(TARGET archive TEST MIN occupancy=10)
`
	if err := os.WriteFile(filepath.Join(d.dir, "CMakeLists.txt"), []byte(lists), 0o600); err != nil {
		t.Fatal(err)
	}
	d.run(t, `
printf '%s\n' long_filter '"recurrence<*>"' >'my list.txt'
cmake -B build -DCMAKE_CXX_COMPILER=`+testenv.Program(t, "clang++-22")+`
cmake --build build | grep '^PASS: .*8 checked, 3 excused'
exits 8 'ctest --test-dir build --output-on-failure >log'
grep 'occupancy>=10' log
echo long_filter >'my list.txt'
exits 2 'cmake --build build >log'
grep '^FAIL  recurrence<128>' log
`)
}

// What init writes for a whole build holds for its libraries together, and for neither alone.
func TestTheCMakeModuleAfterInit(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "cmake")
	newDesk(t).run(t, `
cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.17)
project(p CXX)
add_compile_options(-xhip -nogpulib -nogpuinc -O3 --offload-arch=gfx908 -DTAPS=4)
set_source_files_properties(testdata/src/model.hip examples/cmake/filters.hip PROPERTIES LANGUAGE CXX)
add_library(model STATIC testdata/src/model.hip)
add_library(filters STATIC examples/cmake/filters.hip)
include(integrations/cmake/Spillstat.cmake)
spillstat_check(TARGET model filters)
END
cmake -B build -DCMAKE_CXX_COMPILER=`+testenv.Program(t, "clang++-22")+`
cmake --build build --target model filters
spillstat init build
cmake --build build >log
grep '^PASS: .*8 checked, 3 excused' log
exits 1 'grep stale log'
`)
}
