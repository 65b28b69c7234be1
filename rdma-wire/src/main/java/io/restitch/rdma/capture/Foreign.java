package io.restitch.rdma.capture;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;

/** Says what a file is when it is no capture that can be read, and what to do about it. */
final class Foreign {
  private static final int HEAD_BYTES = 262;
  private static final int LONGEST_MAGIC_BYTES = 24;
  private static final String CONVERT = " capture; convert it with editcap -F pcapng";
  private static final String EXTRACT = " archive; extract the capture from it first";

  private record Signature(int at, String magic, String advice) {}

  private static final List<Signature> SIGNATURES =
      List.of(
          new Signature(0, "\050\265\057\375", compressed("zstd")),
          new Signature(0, "\3757zXZ\0", compressed("xz")),
          new Signature(0, "BZh", compressed("bzip2")),
          new Signature(0, "\004\042\115\030", compressed("lz4")),
          new Signature(0, "\037\213", compressed("gzip")),
          new Signature(0, "PK\003\004", "a zip" + EXTRACT),
          new Signature(0, "7z\274\257\047\034", "a 7z" + EXTRACT),
          new Signature(0, "Rar!\032\007", "a rar" + EXTRACT),
          new Signature(257, "ustar", "a tar" + EXTRACT),
          new Signature(0, "snoop\0\0\0", "a snoop" + CONVERT),
          new Signature(0, "GMBU", "a Network Monitor" + CONVERT),
          new Signature(0, "RTSS", "a Network Monitor" + CONVERT),
          new Signature(0, "XCP\0", "a NetXRay" + CONVERT),
          new Signature(0, "TRSNIFF data", "a Sniffer" + CONVERT),
          new Signature(0, "\177ver", "a Peek" + CONVERT),
          new Signature(0, "version https://git-lfs", "a Git LFS pointer; run git lfs pull"),
          new Signature(0, "\r\n\r\r\n", "pcapng whose line ends were converted as if text"));

  private Foreign() {}

  static CaptureException explain(Window window, boolean inflated) throws IOException {
    window.require(LONGEST_MAGIC_BYTES); // A slow pipe may have given less so far.
    int length = Math.min(window.available(), HEAD_BYTES);
    byte[] head = Arrays.copyOfRange(window.array(), window.start(), window.start() + length);
    String subject = inflated ? "The content of the gzip data" : "The input";
    return new CaptureException(subject + " is " + describe(head) + ".", 0);
  }

  private static String describe(byte[] head) {
    if (head.length == 0) {
      return "empty";
    }
    String text = new String(head, ISO_8859_1);
    for (Signature signature : SIGNATURES) {
      if (text.startsWith(signature.magic, signature.at)) {
        return signature.advice;
      }
    }
    if (head.length < 4) {
      return "too short for a capture: it ends at byte " + head.length;
    }
    if (text.chars().allMatch(c -> c >= ' ' || Character.isWhitespace(c))) {
      return "text, not a capture; write one with tcpdump -w, or convert a hex dump with text2pcap";
    }
    return "not pcap or pcapng: it starts with " + HexFormat.ofDelimiter(" ").formatHex(head, 0, 4);
  }

  private static String compressed(String tool) {
    return "compressed with " + tool + "; pipe it through " + tool + " -dc";
  }
}
