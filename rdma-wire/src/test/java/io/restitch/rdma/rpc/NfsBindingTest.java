package io.restitch.rdma.rpc;

import static io.restitch.rdma.rpc.XdrBytes.data;
import static io.restitch.rdma.rpc.XdrBytes.reply;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import org.agrona.collections.IntArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

class NfsBindingTest {
  /**
   * An operation's number, then a result of it: a number is a word, {@code zN} is N zero words, and
   * {@code s} is a string of five bytes.
   */
  static final List<String> RESULTS =
      List.of(
          """
          3 z2;4 z4;5 z2;6 z5 2 z2;7;8;9 2 0 0 0;10 s;11 z5;12 z4;13;14 z4;15;16;17;\
          18 z10 1 0 0;18 z10 0 1 z8 s;18 z10 0 2 z5 1 z5 s;18 z10 0 3 0;18 z10 0 3 1 0;\
          19;20 z4;21 z4;22;23;24;26 z2 1 z2 s 0 0 1 z2 s 1 0 0 0 1;28 z5;29 z10;30;31;32;\
          33 2 1 6 s 0 1;34 1 0;35 z4;36;37;38 z4;39;40;41 z6;42 z4 0 z2 s s 1 s s z3;\
          42 z4 1 1 0 1 0 z2 s s 0;42 z4 2 0 0 z4 1 s z2 s s 0;43 z12 1 0 z6 0;44;45;\
          46 0 z6 1 0 0 0;46 1 0;47 9 s 1 0;48 z4 2 z8 1;49 0;49 1 z2;50 z5 1 z5 9 s;51 0;\
          51 1 z4;52 1 1;53 z9;54 s;55 2 z2;56 0;57;58;59;60 1 z4 z7;60 0 z7;\
          61 z7 2 1 s 3 s s;62;63 1 0;64;65;66;67 z2 1 0;68 1 2 0 z2 s 1 z4;69 z3;70 0 z5;71;\
          72 s;73 z5;74 z2 2 s s 1;75 z5\
          """
              .split(";", -1));

  @Test
  void placesTheResultsOfVersions2And3() {
    byte[] attributes = new byte[84];
    assertThat(places(3, 6, reply(1).words(0, 1).bytes(attributes).words(9, 1, 9), 9))
        .containsExactly(128);
    assertThat(places(3, 6, reply(1).words(0, 0, 9, 1, 9), 9)).containsExactly(44);
    assertThat(places(3, 5, reply(1).words(0, 1).bytes(attributes).words(9), 9))
        .containsExactly(120);
    assertThat(places(3, 5, reply(1).words(0, 0, 9), 9)).containsExactly(36);
    assertThat(places(2, 6, reply(1).words(0).bytes(new byte[68]).words(9), 9))
        .containsExactly(100);
    assertThat(places(2, 5, reply(1).words(0, 9), 9)).containsExactly(32);
  }

  @Test
  void aVerifierMovesThePlace() {
    var reply = XdrBytes.raw(1).words(1, 0, 6).opaque(data(27, 1)).words(0, 0, 0, 9);
    assertThat(places(3, 5, reply, 9)).containsExactly(36 + 28);
  }

  @Test
  void nothingIsGuessed() {
    assertThat(places(3, 5, reply(1).words(0, 0, 9), 12)).isEmpty();
    assertThat(places(3, 5, reply(1).words(5, 0, 9), 9)).isEmpty();
    assertThat(places(3, 16, reply(1).words(0, 0, 9), 9)).isEmpty();
    assertThat(places(3, 5, XdrBytes.raw(1).words(1, 0, 0, 0, 4, 0, 0, 9), 9)).isEmpty();
    assertThat(places(4, 1, compound(2).words(99, 0, 27, 0, 9), 9)).isEmpty();
    assertThat(places(4, 1, compound(2).words(22, 70, 27, 0, 9), 9)).isEmpty();
  }

  @ParameterizedTest
  @FieldSource("RESULTS")
  void walksPastEveryOperation(String result) {
    byte[] reply = compoundEndingInReadlink(result).reduced();
    assertThat(places(4, 1, reply, 9)).containsExactly(reply.length);
  }

  @Test
  void hugeCountsEndTheWalk() {
    for (String result : RESULTS) {
      byte[] reply = compoundEndingInReadlink(result).reduced();
      for (int at = 12; at < reply.length; at += 4) {
        for (int top : new int[] {0x80, 0xFF}) {
          byte[] bad = reply.clone();
          Arrays.fill(bad, at, at + 4, (byte) (top == 0xFF ? top : 0));
          bad[at] = (byte) top;
          assertThat(places(4, 1, bad, 9)).isSubsetOf(reply.length);
        }
      }
    }
  }

  @Test
  void theNthChunkBelongsToTheNthReadOrReadlink() {
    var reply = compound(5).words(25, 0, 0).chunk(data(301, 1));
    reply.words(25, 0, 0).opaque(data(7, 2)); // faces an empty chunk
    reply.words(27, 0).chunk(data(10, 3));
    reply.words(25, 0, 1).opaque(data(5, 4)); // beyond the list
    reply.words(10, 0).opaque(data(32, 5));
    var connection = new Connection(1, 17);
    UnaryOperator<RpcHeaderWriter> lists =
        h -> h.writeChunk().segment(1, 301, 0).writeChunk().writeChunk().segment(2, 10, 0);

    var observer =
        new Observer()
            .see(
                connection.client.msg(XdrBytes.call(1, Nfs.PROGRAM, 4, 1), lists),
                connection.server.write(1, 0, data(301, 1)),
                connection.server.write(2, 0, data(10, 3)),
                connection.server.msg(reply, lists));

    assertThat(observer.bytes().getLast()).isEqualTo(reply.whole());
  }

  @Test
  void aFailedReadMayReturnAnEmptyOrAnUnusedChunk() {
    var connection = new Connection(1, 17);
    var observer = new Observer();
    for (int xid = 1; xid <= 2; xid++) {
      boolean empty = xid == 1;
      var failure = reply(xid).words(5, 0);
      observer.see(
          RpcTrackerTest.readCall(connection.client, xid, 99),
          connection.server.msg(
              failure, h -> empty ? h.writeChunk() : h.writeChunk().segment(9, 0, 0)));
      assertThat(observer.messages).hasSize(2 * xid).allMatch(seen -> seen.loose().isEmpty());
      assertThat(observer.bytes().getLast()).isEqualTo(failure.whole());
    }
  }

  @Test
  void resultsUnderRpcsecGssIntegrityAreNotWalked() {
    var connection = new Connection(1, 17);
    var call = XdrBytes.raw(1).words(0, 2, Nfs.PROGRAM, 3, 6, 6, 20, 1, 0, 1, 2, 0, 0, 0);

    var observer =
        new Observer()
            .see(
                connection.client.msg(call, h -> h.writeChunk().segment(9, 99, 0)),
                connection.server.write(9, 0, data(99, 1)),
                RpcTrackerTest.readReply(connection.server, 1, data(99, 1)));

    assertThat(observer.messages.getLast().loose()).containsExactly(data(99, 1));
  }

  @Test
  void namesProcedures() {
    assertThat(Nfs.procedureName(Nfs.PROGRAM, 3, 17)).isEqualTo("READDIRPLUS");
    assertThat(Nfs.procedureName(Nfs.PROGRAM, 3, 21)).isEqualTo("COMMIT");
    assertThat(Nfs.procedureName(Nfs.PROGRAM, 2, 8)).isEqualTo("WRITE");
    assertThat(Nfs.procedureName(100227, 3, 1)).isEqualTo("GETACL");
    assertThat(Nfs.procedureName(Nfs.PROGRAM, 3, 22)).isNull();
    assertThat(Nfs.procedureName(Nfs.PROGRAM, 3, -1)).isNull();
    assertThat(Nfs.procedureName(100005, 3, 1)).isNull();
  }

  static XdrBytes compoundEndingInReadlink(String result) {
    String[] items = result.split(" ", -1);
    var reply = compound(2).words(Integer.parseInt(items[0]), 0);
    for (String item : Arrays.asList(items).subList(1, items.length)) {
      switch (item.charAt(0)) {
        case 's' -> reply.opaque(new byte[] {'a', 'b', 'c', 'd', 'e'});
        case 'z' -> reply.words(new int[Integer.parseInt(item.substring(1))]);
        default -> reply.words(Integer.parseInt(item));
      }
    }
    return reply.words(27, 0).chunk(new byte[] {'/', 'l', 'i', 'n', 'k', '/', 'e', 'n', 'd'});
  }

  static List<Integer> places(int version, int procedure, byte[] reply, int... chunkLengths) {
    var results = new ResultReader();
    var lengths = new IntArrayList();
    Arrays.stream(chunkLengths).forEach(lengths::addInt);
    if (results.wrap(MemorySegment.ofArray(reply), 0, reply.length, lengths)) {
      Binding.nfs().walk(Nfs.PROGRAM, version, procedure, results);
    }
    return results.placedAll() ? results.places() : List.of();
  }

  private static List<Integer> places(int version, int procedure, XdrBytes reply, int length) {
    return places(version, procedure, reply.reduced(), length);
  }

  private static XdrBytes compound(int operations) {
    return reply(1).words(0).opaque(new byte[] {'t'}).words(operations);
  }
}
