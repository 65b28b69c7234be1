package io.restitch.benchmarks;

import java.lang.annotation.ElementType;
import java.lang.annotation.Repeatable;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Marks a benchmark of ours, and names the benchmarks in its class that it is compared with. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
@Repeatable(Versus.All.class)
public @interface Versus {
  /** The peers' method names. The fastest of them counts. */
  String[] peers();

  /** The least ratio of the peer's time to ours, so "within 25%" is 0.8; or 0 for no target. */
  double target() default 0;

  /** A parameter that the comparison is limited to, as {@code name=value}. */
  String when() default "";

  /** Holds several comparisons of one benchmark. */
  @Retention(RetentionPolicy.RUNTIME)
  @Target(ElementType.METHOD)
  @interface All {
    /** The comparisons. */
    Versus[] value();
  }
}
