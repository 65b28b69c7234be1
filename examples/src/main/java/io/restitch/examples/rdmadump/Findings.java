package io.restitch.examples.rdmadump;

import static io.restitch.examples.rdmadump.Words.count;

import io.restitch.rdma.transport.Packet;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/** Says in words what is wrong with a capture. An instance makes one list. */
final class Findings {
  private static final String MORE_HEAP =
      " to bound memory. The limits grow with the heap, as in JAVA_OPTS=-Xmx8g.";

  /** What was given up to bound memory. */
  record Limits(long droppedMessages, long evictedFlows, long forgottenReads) {}

  private final List<String> sentences = new ArrayList<>();
  private final Census census;
  private final ToLongFunction<Count> totals;

  Findings(Census census, ToLongFunction<Count> totals) {
    this.census = census;
    this.totals = totals;
  }

  /** Returns the findings that explain why a command shows less than the capture holds. */
  List<String> leftOut() {
    absence();
    badIcrc();
    undecoded();
    return sentences;
  }

  /** Returns every finding, or none if nothing is wrong. */
  List<String> all(Limits limits, List<String> upper) {
    if (census.isDamaged()) {
      sentences.add(
          "Damage: the file could not be read to its end, so this covers only its start.");
    }
    leftOut();
    loss();
    say(
        "Limits",
        limits.droppedMessages,
        "unfinished message",
        "among them got dropped early" + MORE_HEAP);
    say("Limits", limits.evictedFlows, "flow", "got forgotten" + MORE_HEAP);
    say(
        "Unanswered READs",
        limits.forgottenReads,
        "request",
        "in the whole capture got forgotten before a whole answer came. It may lack one direction.");
    repairs();
    say("Congestion", Count.CNPS, "congestion notification", "(CNP) asked a sender to slow down.");
    say(
        "Cut packets",
        Count.CUT,
        "packet",
        "ran past the snap length. That is no loss,"
            + " but their ICRCs are unchecked and their messages lack bytes.");
    say("Restarts", Count.RESTARTS, "time", "a queue pair went on as a new connection.");
    say("Not reassembled", Count.UNSUPPORTED, "packet", "had an RD or unknown opcode.");
    sentences.addAll(upper);
    return sentences;
  }

  private void absence() {
    if (census.frames() == 0) {
      if (!census.isDamaged()) {
        sentences.add("No RDMA: the capture holds no frames.");
      }
    } else if (census.frames() == census.frames(Packet.Result.NOT_RDMA)) {
      sentences.add(
          "No RDMA packets: no InfiniBand or RoCE packet (one with a BTH) is among the capture's "
              + (count(census.frames(), "frame") + ". " + hint()));
    } else if (census.frames(Packet.Result.OK) > 0 && total(Count.PACKETS) == 0) {
      sentences.add("No RDMA packet matches the filter.");
    }
  }

  private String hint() {
    if (census.ipoibFrames() > 0) {
      return "It is from an IPoIB interface, whose headers `rdmadump packets` shows.";
    }
    return census.unknownLinkType() >= 0
        ? "Its link type, " + census.unknownLinkType() + ", is not decoded."
        : "iWARP is not decoded, and most RDMA cards keep their traffic from a plain tcpdump.";
  }

  private void badIcrc() {
    boolean all = total(Count.BAD_ICRC) == total(Count.PACKETS);
    say(
        "Bad ICRCs",
        Count.BAD_ICRC,
        "packet",
        "failed the check and got left out."
            + (all
                ? " That is every packet, so the capture was probably rewritten: try --no-icrc."
                : " --no-icrc keeps such packets."));
  }

  private void undecoded() {
    say(
        "Cut headers",
        census.frames(Packet.Result.CUT_IN_HEADERS),
        "frame",
        "ended inside the headers and got left out. Capture with a snap length of 256 or more.");
    say(
        "Malformed",
        census.frames(Packet.Result.MALFORMED),
        "frame",
        "had contradictory lengths or an unknown version, and got left out.");
    say(
        "IP fragments",
        census.frames(Packet.Result.IP_FRAGMENT),
        "RoCE packet",
        "came in fragments, which RoCE forbids, and got left out.");
  }

  private void loss() {
    say(
        "Loss",
        Count.INCOMPLETE,
        "message",
        "or more never became whole, for want of packets"
            + " that the network or the capture lost. `rdmadump messages` lists the missing PSNs.");
    say("Late", Count.LATE, "packet", "came for a message that had been given up.");
  }

  private void repairs() {
    long duplicates = total(Count.DUPLICATES);
    long percent = 100 * duplicates / Math.max(1, total(Count.PACKETS));
    say(
        "Retransmission",
        duplicates,
        "packet",
        "("
            + (percent == 0 ? "under 1" : percent)
            + "%) repeated a PSN: resent after a loss"
            + " or a timeout, or duplicated on the way.");
    say(
        "Reordering",
        Count.REORDERED,
        "packet",
        "came after a higher PSN: overtaken, or lost and resent.");
    say(
        "NAKs",
        total(Count.NAKS) - total(Count.RNR_NAKS),
        "time",
        "a receiver reported a gap in the PSNs, or an error.");
    say("Receiver not ready", Count.RNR_NAKS, "RNR NAK", "said that no receive buffer was posted.");
  }

  private void say(String topic, Count of, String noun, String rest) {
    say(topic, total(of), noun, rest);
  }

  private void say(String topic, long number, String noun, String rest) {
    if (number > 0) {
      sentences.add(topic + ": " + count(number, noun) + " " + rest);
    }
  }

  private long total(Count of) {
    return totals.applyAsLong(of);
  }
}
