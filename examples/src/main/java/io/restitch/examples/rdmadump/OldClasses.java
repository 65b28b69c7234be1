package io.restitch.examples.rdmadump;

import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassFileVersion;
import java.lang.classfile.ClassHierarchyResolver;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeTransform;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/**
 * Rewrites picocli's classes in the format of Java 8, for {@code bin/rdmadump}. They come in that
 * of Java 5, which the JVM's start-up cache leaves out, and loading them is then half of a short
 * run.
 */
final class OldClasses {
  private OldClasses() {}

  /** Reads them from the jar {@code args[0]}, and writes them to the jar {@code args[1]}. */
  static void main(String[] args) throws IOException {
    var hierarchy = ClassHierarchyResolver.ofResourceParsing(ClassLoader.getSystemClassLoader());
    ClassFile format = ClassFile.of(ClassFile.ClassHierarchyResolverOption.of(hierarchy.cached()));
    // Code that is written anew gets the stack maps which the newer format asks for.
    ClassTransform upgrade =
        ClassTransform.transformingMethodBodies(CodeTransform.ACCEPT_ALL)
            .andThen(
                (builder, element) ->
                    builder.with(
                        element instanceof ClassFileVersion
                            ? ClassFileVersion.of(ClassFile.JAVA_8_VERSION, 0)
                            : element));
    try (var in = new ZipFile(args[0]);
        var out = new ZipOutputStream(Files.newOutputStream(Path.of(args[1])))) {
      for (ZipEntry entry : Collections.list(in.entries())) {
        if (entry.getName().matches("picocli/.*\\.class")) {
          byte[] old = in.getInputStream(entry).readAllBytes();
          out.putNextEntry(new ZipEntry(entry.getName()));
          out.write(format.transformClass(format.parse(old), upgrade));
        }
      }
    }
  }
}
