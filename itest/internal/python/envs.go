// Package python runs Python scripts in pinned environments.
//
// A script either reads one JSON value from standard input and prints one (see
// [Env.Run]), or stays alive and offers functions (see [Env.Start]).
package python

import "slices"

// An Env is a list of pinned requirements. It is installed on first use.
type Env []string

// The environments that several areas share. Each engine has its own, since
// they need different releases of pylance and pyarrow.
var (
	Pylance = Env{"pylance==15.0.0", "lance-namespace==0.13.0", "pyarrow==27.0.0"}
	LanceDB = Pylance.With("lancedb==0.42.1")
	Daft    = Env{"daft==0.7.26", "daft-lance==0.6.0", "pylance==15.0.0"}
	Ray     = Env{"lance-ray==0.5.0", "ray==2.61.0", "pylance==9.0.1"}
	DuckDB  = Env{"duckdb==1.5.5", "duckdb-extension-lance==1.5.5"}

	// Impls holds Lance's own adapters for Glue, Hive, Unity, Polaris and Iceberg.
	Impls = Pylance.With("lance-namespace-impls[glue,hive2,hive3]==0.4.2")
)

// Release returns an environment with the given release of pylance, such as "4.0.2".
func Release(version string) Env {
	if pin := "pylance==" + version; pin != Pylance[0] {
		return Env{pin}
	}
	return Pylance
}

// With returns e with more requirements.
func (e Env) With(requirements ...string) Env {
	return append(slices.Clip(e), requirements...)
}
