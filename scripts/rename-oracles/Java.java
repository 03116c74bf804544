// Prints definitions with their uses, as javac finds them. scripts/renames.ts describes the output.
// Usage: java scripts/rename-oracles/Java.java FOLDER COUNT CLASS_PATH
import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.nio.file.*;
import java.util.*;
import java.util.regex.Pattern;
import javax.lang.model.element.*;
import javax.tools.ToolProvider;

class Java {
  record Definition(Element element, String place) {}

  public static void main(String[] arguments) throws Exception {
    var paths = Files.walk(Path.of(arguments[0]).toAbsolutePath()).filter(path -> path.toString().endsWith(".java")).sorted().toList();
    var compiler = ToolProvider.getSystemJavaCompiler();
    var sources = compiler.getStandardFileManager(null, null, null).getJavaFileObjectsFromPaths(paths);
    var options = List.of("-proc:none", "-XDshould-stop.ifError=FLOW", "-cp", arguments[2]);
    var task = (JavacTask) compiler.getTask(null, null, problem -> {}, options, null, sources);
    var units = task.parse();
    task.analyze();
    var trees = Trees.instance(task);
    var uses = new HashMap<Element, Set<String>>();
    var definitions = new ArrayList<Definition>();
    for (var unit : units) {
      var text = unit.getSourceFile().getCharContent(true).toString();
      new TreePathScanner<Void, Void>() {
        int endOf(Tree tree) {
          return tree == null ? -1 : (int) trees.getSourcePositions().getEndPosition(unit, tree);
        }

        /** The name is the first one from `offset` on. What the compiler made up has no end. */
        void add(Tree tree, int offset, boolean defines) {
          var element = trees.getElement(getCurrentPath());
          if (element == null || endOf(tree) < 0) return;
          var isConstructor = element.getKind() == ElementKind.CONSTRUCTOR;
          if (isConstructor) element = element.getEnclosingElement();
          var name = Pattern.compile("\\b" + Pattern.quote(element.getSimpleName().toString()) + "\\b").matcher(text);
          var start = Math.max(offset, (int) trees.getSourcePositions().getStartPosition(unit, tree));
          if (element.getSimpleName().isEmpty() || !name.region(start, endOf(tree)).find()) return;
          var line = unit.getLineMap().getLineNumber(name.start());
          var place = "[\"%s\",%d,%d]".formatted(unit.getSourceFile().getName(), line - 1, name.start() - unit.getLineMap().getStartPosition(line));
          uses.computeIfAbsent(element, key -> new TreeSet<>()).add(place);
          if (defines && !isConstructor) definitions.add(new Definition(element, place));
        }

        @Override
        public Void visitIdentifier(IdentifierTree tree, Void none) {
          add(tree, 0, false);
          return null;
        }

        @Override
        public Void visitMemberSelect(MemberSelectTree tree, Void none) {
          add(tree, endOf(tree.getExpression()), false);
          return super.visitMemberSelect(tree, none);
        }

        @Override
        public Void visitMemberReference(MemberReferenceTree tree, Void none) {
          add(tree, endOf(tree.getQualifierExpression()), false);
          return super.visitMemberReference(tree, none);
        }

        @Override
        public Void visitVariable(VariableTree tree, Void none) {
          add(tree, endOf(tree.getType()), true);
          return super.visitVariable(tree, none);
        }

        @Override
        public Void visitMethod(MethodTree tree, Void none) {
          add(tree, Math.max(endOf(tree.getModifiers()), endOf(tree.getReturnType())), true);
          return super.visitMethod(tree, none);
        }

        @Override
        public Void visitClass(ClassTree tree, Void none) {
          add(tree, endOf(tree.getModifiers()), true);
          return super.visitClass(tree, none);
        }
      }.scan(unit, null);
    }
    Collections.shuffle(definitions, new Random(1));
    System.out.println(paths.stream().map(path -> "\"" + path + "\"").toList());
    for (var definition : definitions.subList(0, Integer.parseInt(arguments[1]))) {
      var element = definition.element();
      var places = new TreeSet<>(uses.get(element));
      if (element instanceof ExecutableElement method)
        for (var other : uses.keySet())
          if (other instanceof ExecutableElement overrider && other.getEnclosingElement() instanceof TypeElement type && task.getElements().overrides(overrider, method, type))
            places.addAll(uses.get(other));
      var isLocal = element instanceof VariableElement && !element.getKind().isField();
      System.out.printf("{\"name\":\"%s\",\"isLocal\":%b,\"definition\":%s,\"uses\":%s}%n", element.getSimpleName(), isLocal, definition.place(), places);
    }
  }
}
