package io.restitch.examples;

import io.restitch.reassembly.Position;
import io.restitch.reassembly.ReassemblyTable;
import io.restitch.reassembly.Segmenter;
import io.restitch.sequencing.FaultSchedule;
import io.restitch.sequencing.SerialSpace;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;

/**
 * The primitives without RDMA: two cameras send pictures in datagrams with 16-bit numbers, over a
 * radio that loses, reorders and repeats them. Each picture comes out whole or is reported lost.
 */
public final class VideoFrames {
  private static final SerialSpace NUMBERS = SerialSpace.BITS_16;
  private static final int DATAGRAM_BYTES = 1200;

  private record Datagram(
      int camera, int number, Position position, MemorySegment picture, int offset, int length) {}

  private VideoFrames() {}

  /** Prints a line for each picture. */
  public static void main(String[] args) {
    run(System.out::println);
  }

  static void run(Consumer<String> log) {
    var picture = new byte[10_000];
    new Random(1).nextBytes(picture);
    var sent = new ArrayList<Datagram>();
    sent.addAll(film(1, 65_520, picture)); // These numbers wrap in the second picture.
    sent.addAll(film(2, 0, picture));
    var radio = FaultSchedule.builder(3).loss(0.05).reordering(0.2, 8).duplication(0.1).build();

    try (var table =
        ReassemblyTable.builder(NUMBERS)
            .onMessage(
                (camera, message) -> {
                  boolean same = Arrays.equals(message.toByteArray(), picture);
                  log.accept("camera " + camera + ": " + message + (same ? ", intact" : ", wrong"));
                })
            .onDrop((camera, _, missing) -> log.accept("camera " + camera + ": lost " + missing))
            .build()) {
      for (Datagram d : radio.apply(sent)) {
        table.offer(
            d.camera, d.number, d.position, d.picture, d.offset, d.length, System.nanoTime());
      }
    } // Closing the table reports the pictures that stayed unfinished.
  }

  private static List<Datagram> film(int camera, int firstNumber, byte[] picture) {
    var bytes = MemorySegment.ofArray(picture);
    var datagrams = new ArrayList<Datagram>();
    var cut = new Segmenter();
    for (int i = 0; i < 5; i++) {
      cut.wrap(bytes, 0, picture.length, DATAGRAM_BYTES);
      while (cut.next()) {
        int number = NUMBERS.add(firstNumber, datagrams.size());
        datagrams.add(
            new Datagram(camera, number, cut.position(), bytes, cut.messageOffset(), cut.length()));
      }
    }
    return datagrams;
  }
}
