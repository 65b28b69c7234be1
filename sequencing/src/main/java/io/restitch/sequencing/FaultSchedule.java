package io.restitch.sequencing;

import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.SplittableRandom;
import org.agrona.collections.LongArrayList;

/**
 * Loses, repeats and reorders a stream of handles, the same way for the same seed.
 *
 * <p>Handles go in through {@link #offer} and come out through {@link #next}. Delay is counted in
 * later offers, not in time, so {@link #flush} is needed when the stream pauses. Nothing is
 * allocated once warm. An instance belongs to one thread.
 *
 * {@snippet :
 * var faults = FaultSchedule.builder(42).loss(0.1).reordering(0.05, 8).duplication(0.01).build();
 * List<Packet> received = faults.apply(sent);
 * }
 */
public final class FaultSchedule {
  private final SplittableRandom random;
  private final double loss;
  private final double burstRate;
  private final int burstLength;
  private final double reordering;
  private final double duplication;

  // A wheel: a handle delayed by d offers waits d places after the current one.
  private final LongArrayList[] wheel;
  private final LongArrayList due = new LongArrayList();
  private int current;
  private int taken;
  private int delayed;
  private int burstLeft;

  private FaultSchedule(Builder builder) {
    random = new SplittableRandom(builder.seed);
    loss = builder.loss;
    burstRate = builder.burstRate;
    burstLength = builder.burstLength;
    reordering = builder.reordering;
    duplication = builder.duplication;
    wheel = new LongArrayList[builder.maxDelay + 1];
    for (int i = 0; i < wheel.length; i++) {
      wheel[i] = new LongArrayList();
    }
  }

  /** Starts with no faults. */
  public static Builder builder(long seed) {
    return new Builder(seed);
  }

  /** Puts one handle in, and returns how many copies of it will come out: 0, 1 or 2. */
  public int offer(long handle) {
    int copies = isLost() ? 0 : happens(duplication) ? 2 : 1;
    for (int i = 0; i < copies; i++) {
      if (happens(reordering)) {
        wheel[(current + random.nextInt(1, wheel.length)) % wheel.length].addLong(handle);
        delayed++;
      } else {
        due.addLong(handle);
      }
    }
    turn();
    return copies;
  }

  /** Makes every delayed handle due. */
  public void flush() {
    while (delayed > 0) {
      turn();
    }
  }

  /** Tells whether a handle is due. */
  public boolean hasNext() {
    return taken < due.size();
  }

  /** Takes the next handle that is due, and throws if there is none. */
  public long next() {
    if (!hasNext()) {
      throw new NoSuchElementException("no handle is due");
    }
    long handle = due.getLong(taken++);
    if (taken * 2 >= due.size()) {
      dropTaken();
    }
    return handle;
  }

  /** Passes a whole list through an empty schedule, and returns what comes out. */
  public <T> List<T> apply(List<T> items) {
    if (hasNext() || delayed > 0) {
      throw new IllegalStateException("handles from earlier offers are still inside");
    }
    for (int i = 0; i < items.size(); i++) {
      offer(i);
    }
    flush();
    var result = new ArrayList<T>();
    while (hasNext()) {
      result.add(items.get((int) next()));
    }
    return result;
  }

  private boolean isLost() {
    if (burstLeft == 0 && happens(burstRate)) {
      burstLeft = burstLength;
    }
    if (burstLeft > 0) {
      burstLeft--;
      return true;
    }
    return happens(loss);
  }

  private boolean happens(double probability) {
    return probability > 0 && random.nextDouble() < probability;
  }

  private void turn() {
    LongArrayList waiting = wheel[current];
    for (int i = 0; i < waiting.size(); i++) {
      due.addLong(waiting.getLong(i));
    }
    delayed -= waiting.size();
    waiting.clear();
    current = (current + 1) % wheel.length;
  }

  private void dropTaken() {
    int left = due.size() - taken;
    for (int i = 0; i < left; i++) {
      due.setLong(i, due.getLong(taken + i));
    }
    while (due.size() > left) {
      due.removeAt(due.size() - 1);
    }
    taken = 0;
  }

  /** The faults of a schedule. Each probability is from 0 to 1, and applies to each handle. */
  public static final class Builder {
    private final long seed;
    private double loss;
    private double burstRate;
    private int burstLength;
    private double reordering;
    private int maxDelay;
    private double duplication;

    private Builder(long seed) {
      this.seed = seed;
    }

    /** Loses single handles. */
    public Builder loss(double probability) {
      loss = Arguments.probability("loss", probability);
      return this;
    }

    /** Starts bursts that lose {@code length} handles in a row. */
    public Builder bursts(double probability, int length) {
      burstRate = Arguments.probability("bursts", probability);
      burstLength = Arguments.within("length", length, 1, Integer.MAX_VALUE);
      return this;
    }

    /** Lets from 1 to {@code maxDelay} later handles overtake one; at most 65,536. */
    public Builder reordering(double probability, int maxDelay) {
      reordering = Arguments.probability("reordering", probability);
      this.maxDelay = Arguments.within("maxDelay", maxDelay, 1, 1 << 16);
      return this;
    }

    /** Repeats handles. Each copy may be reordered on its own. */
    public Builder duplication(double probability) {
      duplication = Arguments.probability("duplication", probability);
      return this;
    }

    /** Creates the schedule, at the start of its seed's sequence. */
    public FaultSchedule build() {
      return new FaultSchedule(this);
    }
  }
}
