package io.restitch.examples.rdmadump;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * Writes payloads into a folder, a file each. A name is made of numbers and the kind alone, and a
 * file is only ever created, so nothing is overwritten and no link is followed out of the folder.
 */
final class Extractor {
  private static final int DIGITS = 6;

  private final Path folder;
  private long written;

  Extractor(Path folder) {
    this.folder = folder;
    try {
      Files.createDirectories(folder);
    } catch (IOException e) {
      throw new Failure("cannot make the folder " + folder, e);
    }
  }

  /** Writes a payload, and returns the name of its file. */
  String write(Kind kind, long frame, Payload payload) {
    String number = Long.toString(++written);
    String name =
        "0".repeat(Math.max(0, DIGITS - number.length()))
            + (number + "-" + kind + "-frame" + frame)
            + (payload.isCut() ? ".cut" : ".bin");
    Path file = folder.resolve(name);
    try (OutputStream out = Files.newOutputStream(file, StandardOpenOption.CREATE_NEW)) {
      payload.writeTo(out);
    } catch (IOException e) {
      throw new Failure("cannot write " + file, e);
    }
    return name;
  }
}
