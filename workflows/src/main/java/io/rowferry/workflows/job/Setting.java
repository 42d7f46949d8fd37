package io.rowferry.workflows.job;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Declares a field of the job document. The flags, the help and the manual are made from it. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.RECORD_COMPONENT)
public @interface Setting {
  /** The flag and its aliases; none for a field that only a document can hold. */
  String[] flags() default {};

  /** What the help shows in place of the value. */
  String label() default "";

  String help();

  /** Whether a flag's value is a list with commas between its items. */
  boolean commaSeparated() default false;

  /** The environment variable that gives a value where the job has none. */
  String environment() default "";
}
