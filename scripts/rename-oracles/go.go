// Prints definitions with their uses, as Go's type checker finds them. scripts/renames.ts describes the output.
// Usage: go run scripts/rename-oracles/go.go FOLDER COUNT
package main

import (
	"encoding/json"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"maps"
	"math/rand"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A module checks its own packages. Other modules stay unknown, which hides no use of this one's names.
type module struct {
	name, folder string
	files        *token.FileSet
	standard     types.Importer
	info         *types.Info
	packages     map[string]*types.Package
	paths        []string
}

func (m *module) Import(path string) (*types.Package, error) {
	rest, isOwn := strings.CutPrefix(path, m.name)
	if !isOwn && strings.Contains(path, ".") {
		return nil, fs.ErrNotExist
	}
	if !isOwn {
		return m.standard.Import(path)
	}
	if m.packages[path] == nil {
		found, _ := build.ImportDir(m.folder+rest, 0)
		var trees []*ast.File
		for _, name := range found.GoFiles {
			m.paths = append(m.paths, filepath.Join(found.Dir, name))
			tree, _ := parser.ParseFile(m.files, filepath.Join(found.Dir, name), nil, 0)
			trees = append(trees, tree)
		}
		m.packages[path], _ = (&types.Config{Importer: m, Error: func(error) {}}).Check(path, m.files, trees, m.info)
	}
	return m.packages[path], nil
}

func (m *module) placeOf(name *ast.Ident) []any {
	at := m.files.Position(name.Pos())
	return []any{at.Filename, at.Line - 1, at.Column - 1}
}

func main() {
	folder, _ := filepath.Abs(os.Args[1])
	count, _ := strconv.Atoi(os.Args[2])
	manifest, _ := os.ReadFile(filepath.Join(folder, "go.mod"))
	_, declared, _ := strings.Cut(string(manifest), "module ")
	files := token.NewFileSet()
	info := &types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}
	m := &module{strings.Fields(declared)[0], folder, files, importer.ForCompiler(files, "source", nil), info, map[string]*types.Package{}, nil}
	filepath.WalkDir(folder, func(path string, entry fs.DirEntry, _ error) error {
		if entry.IsDir() {
			m.Import(m.name + strings.TrimPrefix(path, folder))
		}
		return nil
	})
	uses := map[token.Pos][][]any{}
	for name, object := range info.Uses {
		uses[object.Pos()] = append(uses[object.Pos()], m.placeOf(name))
	}
	names := slices.SortedFunc(maps.Keys(info.Defs), func(a, b *ast.Ident) int { return int(a.Pos() - b.Pos()) })
	rand.New(rand.NewSource(1)).Shuffle(len(names), func(a, b int) { names[a], names[b] = names[b], names[a] })
	output := json.NewEncoder(os.Stdout)
	output.Encode(m.paths)
	for _, name := range names {
		object := info.Defs[name]
		if object == nil || name.Name == "_" || info.Uses[name] != nil || count == 0 {
			continue
		}
		count--
		isLocal := object.Parent() != nil && object.Parent() != object.Pkg().Scope()
		output.Encode(map[string]any{"name": name.Name, "isLocal": isLocal, "definition": m.placeOf(name), "uses": append(uses[object.Pos()], m.placeOf(name))})
	}
}
