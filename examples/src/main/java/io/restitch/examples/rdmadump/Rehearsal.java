package io.restitch.examples.rdmadump;

import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;

/** Runs the commands unseen, so that {@code bin/rdmadump} can record the JVM's start-up cache. */
final class Rehearsal {
  private static final String[] CALLS = {
    "summary",
    "summary --json",
    "packets",
    "packets --json",
    "messages",
    "messages --json",
    "--help"
  };

  private Rehearsal() {}

  /** Rehearses on each of the given captures. */
  static void main(String[] captures) {
    var nowhere = new PrintStream(OutputStream.nullOutputStream());
    for (String capture : captures) {
      for (String call : CALLS) {
        String[] args = (call + " FILE").split(" ", -1);
        args[args.length - 1] = capture;
        RdmaDump.run(args, InputStream.nullInputStream(), nowhere, nowhere);
      }
    }
  }
}
