// Package itest is the root of the integration tests, which run lancens
// against real servers, real engines and Lance's own implementations.
//
//	cd itest && go test -count=1 ./...
//
// The tests need Linux or macOS with the tools that CONTRIBUTING.md lists.
// Everything else is installed on first use into lancens-itest in the user's
// cache folder. A server that cannot start fails its tests; nothing is skipped.
//
// Where a Docker engine answers, servers that have an image run as containers.
// That path compiles but has not been run. Set LANCENS_ITEST_DOCKER=0 to use
// local processes regardless.
package itest
