package cpu

import (
	"math"
	"testing"
	"testing/fstest"
)

func TestCgroupLimit(t *testing.T) {
	for name, c := range map[string]struct {
		groups string
		files  map[string]string
		want   uint64
	}{
		"container": {"0::/\n", map[string]string{"memory.max": "100\n"}, 100},
		"none":      {"0::/a\n", map[string]string{"a/memory.max": "max\n"}, math.MaxUint64},
		"systemd": {"0::/system.slice/a:b.service\n", map[string]string{
			"system.slice/memory.max": "300\n", "system.slice/a:b.service/memory.max": "200\n", "user.slice/memory.max": "1\n",
		}, 200},
		"Slurm": {"0::/job_1/step_0/task_0\n", map[string]string{"job_1/memory.max": "400\n", "job_1/step_0/task_0/memory.max": "max\n"}, 400},
		"version 1": {"5:cpu,cpuacct:/other\n4:memory:/slurm/job_1\n0::/\n", map[string]string{
			"memory/memory.limit_in_bytes": "9223372036854771712\n", "memory/slurm/job_1/memory.limit_in_bytes": "500\n", "other/memory.max": "1\n",
		}, 500},
		"container without its path": {"4:memory:/docker/abc\n", map[string]string{"memory/memory.limit_in_bytes": "600\n"}, 600},
	} {
		root := fstest.MapFS{"proc/self/cgroup": {Data: []byte(c.groups)}}
		for file, text := range c.files {
			root["sys/fs/cgroup/"+file] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := cgroupLimit(root); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}
