package io.restitch.examples.rdmadump;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.awt.image.BufferedImage;
import java.awt.image.DataBufferInt;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.zip.CRC32;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;

/**
 * Writes an image as a PNG. ImageIO tries five filters on every row, which takes longer than
 * reading a small capture and drawing it, and flat colours need none.
 */
final class Png {
  private static final long SIGNATURE = 0x89504E470D0A1A0AL;
  private static final byte BITS_A_COLOUR = 8;
  private static final byte RGB = 2;

  private Png() {}

  /** Takes an image of {@link BufferedImage#TYPE_INT_RGB}. */
  static void write(BufferedImage image, OutputStream file) throws IOException {
    var out = new DataOutputStream(file);
    out.writeLong(SIGNATURE);
    byte[] header = new byte[13]; // Its last three bytes: deflate, filter method 0, no interlace.
    ByteBuffer fields = ByteBuffer.wrap(header);
    fields.putInt(image.getWidth()).putInt(image.getHeight()).put(BITS_A_COLOUR).put(RGB);
    chunk("IHDR", header, out);
    chunk("IDAT", deflatedRows(image), out);
    chunk("IEND", new byte[0], out);
  }

  private static byte[] deflatedRows(BufferedImage image) throws IOException {
    int[] pixels = ((DataBufferInt) image.getRaster().getDataBuffer()).getData();
    byte[] row = new byte[1 + 3 * image.getWidth()]; // A row starts with its filter: 0 for none.
    var deflated = new ByteArrayOutputStream();
    try (var deflater = new Deflater(Deflater.BEST_SPEED);
        var rows = new DeflaterOutputStream(deflated, deflater)) {
      for (int next = 0; next < pixels.length; ) {
        for (int at = 1; at < row.length; ) {
          int rgb = pixels[next++];
          row[at++] = (byte) (rgb >> 16);
          row[at++] = (byte) (rgb >> 8);
          row[at++] = (byte) rgb;
        }
        rows.write(row);
      }
    }
    return deflated.toByteArray();
  }

  private static void chunk(String type, byte[] data, DataOutputStream out) throws IOException {
    var crc = new CRC32();
    crc.update(type.getBytes(US_ASCII));
    crc.update(data);
    out.writeInt(data.length);
    out.writeBytes(type);
    out.write(data);
    out.writeInt((int) crc.getValue());
  }
}
