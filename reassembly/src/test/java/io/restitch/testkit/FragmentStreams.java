package io.restitch.testkit;

import io.restitch.reassembly.Position;
import io.restitch.sequencing.SerialSpace;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.RandomDistribution;

/**
 * Generates streams of fragments as a faulty network would deliver them.
 *
 * <p>A stream is planned as messages, and a fate for each of their fragments. So it shrinks by
 * dropping messages, fragments and faults, and stays a stream that a sender could have caused.
 */
public final class FragmentStreams {
  private static final int MIN_BITS = 12;
  private static final int MAX_FLOWS = 3;
  private static final int MAX_MESSAGES = 12;
  private static final int MAX_FRAGMENTS = 6;
  private static final int MAX_DELAY = 24;
  private static final int USUAL_LENGTH = 2;

  private record Fate(int length, boolean lost, int delay, int repeatDelay, int conflictDelay) {}

  private record Planned(boolean restarts, List<Fate> fates) {}

  private record Arrival(int time, Fragment fragment) {}

  private FragmentStreams() {}

  /** Returns streams with every hazard. The space must have at least 12 bits. */
  public static Arbitrary<FragmentStream> of(SerialSpace space) {
    return of(space, EnumSet.allOf(Hazard.class));
  }

  /** Returns streams with no hazards but the given ones. The space must have at least 12 bits. */
  public static Arbitrary<FragmentStream> of(SerialSpace space, Set<Hazard> hazards) {
    if (space.bits() < MIN_BITS) {
      throw new IllegalArgumentException("the space must have at least 12 bits: " + space.bits());
    }
    Arbitrary<Fate> fates =
        Combinators.combine(
                sometimes(true, 8).map(extra -> (USUAL_LENGTH + extra) % 9),
                sometimes(hazards.contains(Hazard.LOSS), 1).map(lost -> lost > 0),
                sometimes(hazards.contains(Hazard.REORDERING), MAX_DELAY),
                sometimes(hazards.contains(Hazard.REPEATS), MAX_DELAY),
                sometimes(hazards.contains(Hazard.CONFLICTS), MAX_DELAY))
            .as(Fate::new);
    Arbitrary<Planned> messages =
        Combinators.combine(
                sometimes(hazards.contains(Hazard.RESTARTS), 1).map(restarts -> restarts > 0),
                fates.list().ofMinSize(1).ofMaxSize(MAX_FRAGMENTS))
            .as(Planned::new);
    int maxFlows = hazards.contains(Hazard.INTERLEAVED_FLOWS) ? MAX_FLOWS : 1;
    return Combinators.combine(
            Arbitraries.integers().between(0, hazards.contains(Hazard.WRAP) ? 20 : 0),
            messages.list().ofMaxSize(MAX_MESSAGES).list().ofMinSize(1).ofMaxSize(maxFlows))
        .as((beforeWrap, flows) -> send(space, -beforeWrap, flows));
  }

  /** Mostly 0, which it also shrinks to; if enabled, now and then up to {@code max}. */
  private static Arbitrary<Integer> sometimes(boolean enabled, int max) {
    if (!enabled) {
      return Arbitraries.just(0);
    }
    // One range instead of a choice of two, because jqwik shrinks well only within a range.
    return Arbitraries.integers()
        .between(0, 6 * max)
        .withDistribution(RandomDistribution.uniform())
        .map(drawn -> drawn <= max ? drawn : 0);
  }

  private static FragmentStream send(SerialSpace space, int first, List<List<Planned>> flows) {
    var arrivals = new ArrayList<Arrival>();
    for (int flow = 0; flow < flows.size(); flow++) {
      int time = 0;
      int start = first;
      for (Planned message : flows.get(flow)) {
        if (message.restarts() && time > 0) {
          start = first + space.maxDistance();
        }
        List<Fate> fates = message.fates();
        for (int i = 0; i < fates.size(); i++, time++) {
          var position = Position.of(i == 0, i == fates.size() - 1);
          String text = text(flow, time, fates.get(i).length());
          var fragment = new Fragment(flow, space.add(start, time), position, text);
          transmit(fragment, time, fates.get(i), arrivals);
        }
      }
    }
    arrivals.sort(Comparator.comparingInt(Arrival::time));
    return new FragmentStream(space, arrivals.stream().map(Arrival::fragment).toList());
  }

  private static void transmit(Fragment sent, int time, Fate fate, List<Arrival> arrivals) {
    if (fate.lost()) {
      return;
    }
    // Times are doubled, so that a delay of 1 falls just behind the next fragment.
    int arrival = 2 * (time + fate.delay()) + Integer.signum(fate.delay());
    arrivals.add(new Arrival(arrival, sent));
    if (fate.repeatDelay() > 0) {
      arrivals.add(new Arrival(arrival + 2 * fate.repeatDelay() - 1, sent));
    }
    if (fate.conflictDelay() > 0) {
      String other = sent.text().toUpperCase(Locale.ROOT);
      var forged = new Fragment(sent.flow(), sent.sequence(), sent.position(), other);
      arrivals.add(new Arrival(arrival + 2 * fate.conflictDelay() - 1, forged));
    }
  }

  /** Spells a fragment's place in its flow with a letter, and the flow with a digit. */
  private static String text(int flow, int index, int length) {
    String unit = (char) ('a' + index % 26) + Integer.toString(flow + MAX_FLOWS * (index / 26));
    return unit.repeat(length).substring(0, length);
  }
}
