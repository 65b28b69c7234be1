package io.restitch.rdma.mad;

import static io.restitch.rdma.mad.Mads.ACTIVE;
import static io.restitch.rdma.mad.Mads.VENDOR;
import static io.restitch.rdma.mad.Mads.ack;
import static io.restitch.rdma.mad.Mads.reply;
import static io.restitch.rdma.mad.Mads.rmpp;
import static io.restitch.rdma.mad.Mads.segments;
import static io.restitch.rdma.mad.Mads.single;
import static io.restitch.rdma.mad.Mads.transfer;
import static io.restitch.rdma.mad.Rig.PEER;
import static io.restitch.rdma.mad.SendResult.ACCEPTED;
import static io.restitch.rdma.mad.SendResult.DUPLICATE;
import static org.assertj.core.api.Assertions.assertThat;

import io.restitch.rdma.link.Address;
import org.junit.jupiter.api.Test;

class DuplicateSessionTest {
  private static final int SA = MgmtClass.SA;
  private static final byte[] REQUEST = transfer(SA, MadMethod.GET_MULTI, 1, 500);
  private static final byte[] RESPONSE = transfer(SA, MadMethod.GET_TABLE_RESP, 1, 500);

  private Rig rig = new Rig();

  private static Address lid(int lid) {
    return new Address().lid(lid).qp(1);
  }

  private static Address gid(long low) {
    return lid(7).gid(0xFE80L << 48, low);
  }

  /** Starts a first send, and returns the answer to a second. */
  private SendResult second(Address firstTo, byte[] first, Address secondTo, byte[] second) {
    assertThat(rig.submit(firstTo, first)).isEqualTo(ACCEPTED);
    return rig.submit(secondTo, second);
  }

  @Test
  void aRefusalSendsNothingAndIsCounted() {
    assertThat(second(PEER, RESPONSE, PEER, RESPONSE)).isEqualTo(DUPLICATE);
    assertThat(rig.receive()).containsExactly("DATA 1");
    assertThat(rig.agent.counters().duplicatesRefused()).isEqualTo(1);
    assertThat(rig.events).isEmpty();
  }

  @Test
  void anotherTidOrClassIsAllowed() {
    assertThat(second(PEER, RESPONSE, PEER, transfer(SA, 0x92, 1 + (1L << 32), 9)))
        .isEqualTo(ACCEPTED);
    assertThat(rig.submit(PEER, transfer(VENDOR, 0x92, 1, 9))).isEqualTo(ACCEPTED);
  }

  @Test
  void aRequestBesideAResponseIsAllowed() {
    assertThat(second(PEER, REQUEST, PEER, RESPONSE)).isEqualTo(ACCEPTED);
  }

  @Test
  void whatIsNotActiveRmppDataIsAllowed() {
    assertThat(second(PEER, RESPONSE, PEER, single(SA, 0x92, 1))).isEqualTo(ACCEPTED);
    assertThat(rig.submit(PEER, rmpp(RESPONSE, RmppHeader.ABORT, ACTIVE, 127, 0, 0)))
        .isEqualTo(ACCEPTED);
    byte[] noRmppClass = rmpp(single(MgmtClass.PERFORMANCE, 1, 1), 1, ACTIVE, 0, 0, 0);
    assertThat(rig.request(PEER, noRmppClass)).isEqualTo(ACCEPTED);
    assertThat(rig.request(PEER, noRmppClass)).isEqualTo(ACCEPTED);
  }

  @Test
  void rmppRunInUserSpaceIsCheckedToo() {
    byte[] finishedHeader = segments(transfer(SA, 0x92, 1, 10)).getFirst();
    assertThat(second(PEER, RESPONSE, PEER, finishedHeader)).isEqualTo(DUPLICATE);
  }

  @Test
  void aSingleMadBlocksOnlyWhileItWaitsForItsResponse() {
    assertThat(second(PEER, single(SA, 0x92, 1), PEER, RESPONSE)).isEqualTo(ACCEPTED);
    rig.request(PEER, single(SA, MadMethod.GET, 1));
    assertThat(rig.submit(PEER, REQUEST)).isEqualTo(DUPLICATE);
    rig.receive(single(SA, MadMethod.GET_RESP, 1));
    assertThat(rig.submit(PEER, REQUEST)).isEqualTo(ACCEPTED);
  }

  @Test
  void anAddressThatNamesNoPortIsAllowed() {
    assertThat(second(PEER, REQUEST, new Address(), REQUEST)).isEqualTo(ACCEPTED);
    rig = new Rig();
    assertThat(second(new Address(), REQUEST, PEER, REQUEST)).isEqualTo(ACCEPTED);
  }

  @Test
  void requestsOfWhichOneHasAGrhAreAllowed() {
    assertThat(second(lid(7), REQUEST, gid(1), REQUEST)).isEqualTo(ACCEPTED);
  }

  @Test
  void requestsWithAGrhAreDuplicatesFromTheSameGidIndex() {
    assertThat(second(gid(1).gidIndex(2), REQUEST, gid(9).gidIndex(2), REQUEST))
        .isEqualTo(DUPLICATE);
    assertThat(rig.submit(gid(1).gidIndex(3), REQUEST)).isEqualTo(ACCEPTED);
  }

  @Test
  void requestsWithNoGrhAndNoKnownLmcAreAllowed() {
    rig = new Rig(settings -> settings.lmc(MadAgentBuilder.LMC_UNKNOWN));
    assertThat(second(PEER, REQUEST, PEER, REQUEST)).isEqualTo(ACCEPTED);
  }

  @Test
  void requestsWithNoGrhAreDuplicatesIfTheirPathBitsAgreeUnderTheLmc() {
    assertThat(second(lid(7).pathBits(1), REQUEST, lid(9).pathBits(2), REQUEST))
        .isEqualTo(DUPLICATE);
    rig = new Rig(settings -> settings.lmc(2));
    assertThat(second(lid(7).pathBits(1), REQUEST, lid(7).pathBits(5), REQUEST))
        .isEqualTo(DUPLICATE);
    assertThat(rig.submit(lid(7).pathBits(2), REQUEST)).isEqualTo(ACCEPTED);
  }

  @Test
  void responsesOfWhichOneHasAGrhAreAllowed() {
    assertThat(second(lid(7), RESPONSE, lid(7).gid(0, 7), RESPONSE)).isEqualTo(ACCEPTED);
  }

  @Test
  void responsesWithAGrhAreDuplicatesToTheSameGid() {
    assertThat(second(gid(1), RESPONSE, gid(1).lid(9).gidIndex(1), RESPONSE)).isEqualTo(DUPLICATE);
    assertThat(rig.submit(gid(2), RESPONSE)).isEqualTo(ACCEPTED);
  }

  @Test
  void responsesWithNoGrhAreDuplicatesToTheSameNonzeroLid() {
    assertThat(second(lid(7), RESPONSE, lid(7).pathBits(1), RESPONSE)).isEqualTo(DUPLICATE);
    assertThat(rig.submit(lid(8), RESPONSE)).isEqualTo(ACCEPTED);
    assertThat(second(lid(0), RESPONSE, lid(0), RESPONSE)).isEqualTo(ACCEPTED);
  }

  @Test
  void methodAndQueuePairPlayNoPart() {
    assertThat(second(PEER, RESPONSE, lid(7).qp(99), transfer(SA, 0x94, 1, 9)))
        .isEqualTo(DUPLICATE);
  }

  @Test
  void aTrapRepressIsAResponse() {
    byte[] repress = transfer(VENDOR, MadMethod.TRAP_REPRESS, 1, 9);
    assertThat(second(PEER, transfer(VENDOR, MadMethod.TRAP, 1, 9), PEER, repress))
        .isEqualTo(ACCEPTED);
    assertThat(rig.submit(PEER, transfer(VENDOR, MadMethod.GET_RESP, 1, 9))).isEqualTo(DUPLICATE);
    rig.receive(ack(repress, 1, 1));
    assertThat(rig.events).containsExactly("sent");
  }

  @Test
  void aCancelledSessionBlocksNothingWhetherItWaitedOrWasQueued() {
    for (int room : new int[] {0, 100}) {
      rig = new Rig();
      rig.room = room;
      rig.submit(PEER, RESPONSE);
      assertThat(rig.agent.cancel(PEER, Mads.header(RESPONSE))).isTrue();
      assertThat(rig.agent.cancel(PEER, Mads.header(RESPONSE))).isFalse();
      assertThat(second(PEER, RESPONSE, PEER, RESPONSE)).isEqualTo(DUPLICATE);
      assertThat(rig.events).isEmpty();
    }
  }

  @Test
  void aCancelledSendDoesNotHideALiveOneBehindIt() {
    byte[] get = single(SA, MadMethod.GET, 1);
    rig.request(PEER, get);
    rig.request(PEER, get);
    rig.agent.cancel(PEER, Mads.header(get));
    assertThat(rig.submit(PEER, REQUEST)).isEqualTo(DUPLICATE);
    rig.agent.cancel(PEER, Mads.header(get));
    assertThat(rig.submit(PEER, REQUEST)).isEqualTo(ACCEPTED);
  }

  @Test
  void protectionEndsWithTheSession() {
    rig.submit(PEER, RESPONSE);
    rig.receive(ack(RESPONSE, 1, 65), ack(RESPONSE, 3, 65));
    assertThat(rig.submit(PEER, RESPONSE)).isEqualTo(ACCEPTED);
    rig.receive(reply(RESPONSE, RmppHeader.ABORT, 127, 0, 0));
    assertThat(rig.submit(PEER, RESPONSE)).isEqualTo(ACCEPTED);
  }
}
