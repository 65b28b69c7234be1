package io.restitch.examples.rdmadump;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Runs the commands unseen, so that {@code bin/rdmadump} can record the JVM's start-up cache. */
final class Rehearsal {
  private static final PrintStream NOWHERE = new PrintStream(OutputStream.nullOutputStream());

  private Rehearsal() {}

  /** Rehearses on each of the given captures, and plots the first. */
  static void main(String[] captures) throws IOException {
    run("--help");
    for (String capture : captures) {
      for (String command : List.of("summary", "packets", "messages")) {
        run(command, capture);
        run(command, "--json", capture);
      }
    }
    Path picture = Files.createTempFile("rdmadump", ".png");
    run("plot", captures[0], "-o", picture.toString());
    Files.delete(picture);
  }

  private static void run(String... args) {
    RdmaDump.run(args, InputStream.nullInputStream(), NOWHERE, NOWHERE);
  }
}
