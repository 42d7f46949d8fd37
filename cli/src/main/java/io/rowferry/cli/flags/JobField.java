package io.rowferry.cli.flags;

import io.rowferry.workflows.job.Setting;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A declared setting, and its path in the job document. */
record JobField(List<String> path, Setting setting, RecordComponent component) {

  /** Every setting of a record. A component that is not a setting is a group of them. */
  static List<JobField> of(Class<?> type, List<String> parents) {
    List<JobField> fields = new ArrayList<>();
    for (RecordComponent component : type.getRecordComponents()) {
      List<String> path = Stream.concat(parents.stream(), Stream.of(component.getName())).toList();
      Setting setting = component.getAnnotation(Setting.class);
      if (setting != null) {
        fields.add(new JobField(path, setting, component));
      } else if (component.getType().isRecord()) {
        fields.addAll(of(component.getType(), path));
      }
    }
    return fields;
  }

  String name() {
    return String.join(".", path);
  }

  /** The long flag, which is declared last. */
  String flag() {
    return setting.flags()[setting.flags().length - 1];
  }

  boolean isBoolean() {
    return component.getType() == boolean.class || component.getType() == Boolean.class;
  }

  boolean isList() {
    return component.getType() == List.class;
  }

  boolean isMap() {
    return component.getType() == Map.class;
  }

  /** Whether the items of this list have settings of their own. */
  boolean holdsObjects() {
    return component.getGenericType() instanceof ParameterizedType list
        && list.getActualTypeArguments()[0] instanceof Class<?> item
        && item.isRecord()
        && !of(item, path).isEmpty();
  }
}
