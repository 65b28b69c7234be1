package io.restitch.testing;

import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;

/** The captures that tests read, and what they must yield. */
public final class Samples {
  private static final Path RECORDED = Path.of("..", "captures");

  private Samples() {}

  /** Returns one of the project's own captures, by its name without {@code .pcap}. */
  public static Path recorded(String name) {
    return RECORDED.resolve(name + ".pcap");
  }

  /** Returns a third-party capture, or skips the test if no folder of them was given. */
  public static Path thirdParty(String name) {
    String folder = System.getProperty("restitch.publicCaptures", "");
    assumeFalse(folder.isEmpty(), "set -Drestitch.publicCaptures=FOLDER to run this test");
    return Path.of(folder, name + ".pcap");
  }

  /** Returns the messages that a recorded capture holds, each in the form of {@link #row}. */
  public static List<String> expectedRows(String name) throws IOException {
    return Files.readAllLines(RECORDED.resolve(name + ".tsv"));
  }

  /** Returns a message's kind, length and SHA-256, joined by tabs. */
  public static String row(String kind, byte[] bytes) {
    try {
      byte[] digest = MessageDigest.getInstance("SHA-256").digest(bytes);
      return kind + "\t" + bytes.length + "\t" + HexFormat.of().formatHex(digest);
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError(e);
    }
  }
}
