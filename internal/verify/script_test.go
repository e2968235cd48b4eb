package verify

import "testing"

func TestScriptMovesObjectsInARawState(t *testing.T) {
	const before = `{"version": 4, "resources": [
		{"mode": "managed", "type": "t", "name": "a", "provider": "p", "instances": [{"index_key": 0, "id": 1}, {"index_key": 0, "deposed": "x"}, {"index_key": "0", "id": 2}]},
		{"module": "module.m[0]", "mode": "managed", "type": "t", "name": "a", "provider": "p", "instances": [{"id": 3}]},
		{"mode": "data", "type": "t", "name": "a", "provider": "p", "instances": [{"index_key": 0}]}]}`
	const want = `{"resources":[` +
		`{"mode":"managed","type":"t","name":"a","provider":"p","instances":[{"id":1,"index_key":"0"},{"deposed":"x","index_key":"0"},{"id":2,"index_key":1}]},` +
		`{"module":"module.m[\"x\"]","mode":"managed","type":"t","name":"b","provider":"p","instances":[{"id":3,"index_key":null}]},` +
		`{"mode":"data","type":"t","name":"a","provider":"p","instances":[{"index_key":0}]}],"version":4}`
	got, err := Script{`t.a[0]`: `t.a["0"]`, `t.a["0"]`: `t.a[1]`, `module.m[0].t.a`: `module.m["x"].t.b`}.apply([]byte(before))
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}
