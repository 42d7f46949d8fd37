package io.rowferry.connectors.file.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.StoreException.Kind;
import io.rowferry.connectors.file.Storage;
import io.rowferry.connectors.file.StorageProvider;
import io.rowferry.connectors.file.StoredFile;
import io.rowferry.servers.S3Server;
import io.rowferry.testkit.Copy;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class S3StorageTest {
  private static final int MB = 1 << 20;

  private final TestBucket bucket = new TestBucket();
  private final List<Storage> opened = new ArrayList<>();
  private final Storage storage = open(bucket.url(""), bucket.parameters()).storage();

  @AfterEach
  void close() {
    opened.forEach(Storage::close);
  }

  @Test
  void listsFindsAndDeletesKeysWithAnyCharacters() throws IOException {
    String odd = "in/a b+c%20&ü?#.csv";
    bucket.put(odd, "abc");
    for (String key : List.of("in/empty", "in/deep/x", "in/folder/", "inner")) {
      bucket.put(key, "");
    }
    assertThat(storage.list("in", false))
        .containsExactly(storage.find(odd).orElseThrow(), storage.find("in/empty").orElseThrow())
        .extracting(StoredFile::size)
        .containsExactly(3L, 0L);
    assertThat(storage.list("in", true)).hasSize(3);
    assertThat(storage.list("", false)).extracting(StoredFile::path).containsExactly("inner");
    assertThat(storage.list("none", true)).isEmpty();
    assertThat(storage.find("in")).isEmpty();

    storage.move(odd, odd + "2");
    storage.delete(odd);
    assertThat(storage.find(odd)).isEmpty();
    assertThat(bucket.text(odd + "2")).isEqualTo("abc");
    assertThatThrownBy(() -> storage.read(odd, 0, 1)).isInstanceOf(NoSuchFileException.class);
  }

  @Test
  void readsRanges() throws IOException {
    byte[] bytes = noise(MB);
    StoredFile file = written("file", bytes);
    for (long[] range : new long[][] {{0, 0}, {5, 9}, {MB - 1, Long.MAX_VALUE}, {MB, MB + 9}}) {
      try (InputStream in = file.read(range[0], range[1])) {
        assertThat(in.readAllBytes())
            .isEqualTo(Arrays.copyOfRange(bytes, (int) range[0], (int) Math.min(MB, range[1])));
      }
    }
    try (SeekableByteChannel channel = file.open()) {
      for (int at : new int[] {7, 900, MB - 1, 3}) {
        ByteBuffer one = ByteBuffer.allocate(1);
        channel.position(at).read(one);
        assertThat(one.get(0)).isEqualTo(bytes[at]);
      }
      assertThat(channel.position(MB).read(ByteBuffer.allocate(1))).isEqualTo(-1);
    }
  }

  @Test
  void piecesOfAnySizeAreConcatenatedAndMovedIntoPlace() throws IOException {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    List<StoredFile> pieces = new ArrayList<>();
    for (int size : new int[] {5 * MB, 0, 10, 11 * MB + 1, 3}) {
      all.write(noise(size));
      pieces.add(written("piece +ü" + size, noise(size)));
    }
    bucket.put("target", "old");

    storage.concatenate("whole", pieces);
    storage.move("whole", "target");

    assertThat(Arrays.mismatch(bucket.bytes("target"), all.toByteArray())).isEqualTo(-1);
    assertThat(storage.find("whole")).isEmpty();
  }

  @Test
  void aConcatenationReplacesItsTargetOnlyIfNothingStopsOrOvertakesIt() throws IOException {
    StoredFile lead = written("lead", noise(3));
    StoredFile rows = written("rows", noise(5 * MB));
    List<StoredFile> pieces = List.of(lead, rows);
    bucket.put("target", "old");

    assertThatThrownBy(
            () ->
                storage.concatenateOver(
                    "target",
                    pieces,
                    () -> {
                      throw new IOException("The lease is lost.");
                    }))
        .hasMessage("The lease is lost.");
    assertThatThrownBy(
            () ->
                storage.concatenateOver(
                    "target", pieces, () -> storage.discardUnfinished("target")))
        .isInstanceOf(StoreException.class);
    assertThat(bucket.text("target")).isEqualTo("old");

    assertThatThrownBy(
            () ->
                storage.concatenateOver(
                    "target",
                    pieces,
                    () -> storage.concatenateOver("target", List.of(rows, lead), () -> {})))
        .isInstanceOf(StoreException.class);
    assertThat(bucket.bytes("target"))
        .hasSize(5 * MB + 3)
        .startsWith(noise(5 * MB))
        .endsWith(noise(3));
    assertThat(bucket.uploads("target")).isEmpty();
  }

  @Test
  void onlyAnUploadThatCanBeAbortedIsMadeStraightIntoItsTarget() throws Exception {
    Storage cannotList =
        open(bucket.url(""), bucket.session("s3:GetObject", "s3:PutObject")).storage();

    assertThat(storage.prefersConcatenatingOver("target", 5 * MB)).isTrue();
    assertThat(storage.prefersConcatenatingOver("target", 5 * MB - 1)).isFalse();
    assertThat(cannotList.prefersConcatenatingOver("target", 5 * MB)).isFalse();
  }

  @Test
  void allPartsButTheLastAreOfEqualSize() throws IOException {
    storage.concatenate(
        "whole", List.of(written("a", noise(7 * MB)), written("b", noise(12 * MB + 5))));
    assertThat(
            IntStream.rangeClosed(1, 4)
                .mapToObj(
                    part ->
                        bucket
                            .client
                            .headObject(
                                head -> head.bucket(bucket.name).key("whole").partNumber(part))
                            .contentLength()))
        .containsExactly(5L * MB, 5L * MB, 5L * MB, 4L * MB + 5);
    open(bucket.url(""), bucket.parameters("partSize", "6"))
        .storage()
        .write("sized", out -> out.write(new byte[7 * MB]));
    assertThat(
            bucket
                .client
                .headObject(head -> head.bucket(bucket.name).key("sized").partNumber(1))
                .contentLength())
        .isEqualTo(6L * MB);
  }

  @Test
  void aVersionedBucketKeepsOnlyTheVersionsOfTheUsersObjects() {
    bucket.client.putBucketVersioning(
        put ->
            put.bucket(bucket.name)
                .versioningConfiguration(versioning -> versioning.status("Enabled")));
    bucket.put("in.csv", "id,s\n" + ("1," + "x".repeat(MB / 2) + "\n").repeat(12));
    bucket.put("out/t.csv", "old\n");
    Copy.of(bucket.at("in.csv"), bucket.at("out/t.csv")).run();
    assertThat(bucket.text("out/t.csv").lines()).hasSize(13);
    var all = bucket.client.listObjectVersions(list -> list.bucket(bucket.name).prefix("out/"));
    assertThat(all.versions())
        .extracting(version -> version.key())
        .containsExactly("out/t.csv", "out/t.csv");
    assertThat(all.deleteMarkers()).isEmpty();
  }

  @Test
  void aFailedWriteGivesUpItsParts() {
    Storage.Content failing =
        out -> {
          out.write(new byte[6 * MB]);
          assertThat(bucket.uploads("part")).hasSize(1);
          throw new IOException("The source is gone.");
        };
    assertThatThrownBy(() -> storage.write("part", failing)).hasMessage("The source is gone.");
    assertThat(bucket.uploads("part")).isEmpty();
  }

  @Test
  void anUploadThatNobodyFinishesIsListedAndDeletedLikeAFile() {
    Storage.Content overtaken =
        out -> {
          out.write(new byte[6 * MB]);
          // A part that is still on its way can bring an aborted upload back.
          String id = bucket.uploads("work/part").get(0).uploadId();
          await()
              .atMost(Duration.ofMinutes(2))
              .until(
                  () ->
                      !bucket
                          .client
                          .listParts(
                              parts -> parts.bucket(bucket.name).key("work/part").uploadId(id))
                          .parts()
                          .isEmpty());
          storage.delete(storage.list("work", false).get(0).path());
          assertThat(bucket.uploads("work/part")).isEmpty();
        };
    assertThatThrownBy(() -> storage.write("work/part", overtaken))
        .isInstanceOf(StoreException.class);
    assertThat(bucket.keys()).isEmpty();
  }

  @Test
  void onlyTheFirstWriterOfAPathHasIt() throws IOException {
    assertThat(storage.createIfAbsent("entry", "first".getBytes(UTF_8))).isTrue();
    assertThat(storage.createIfAbsent("entry", "first".getBytes(UTF_8))).isFalse();
    assertThat(storage.createIfAbsent("entry", "second".getBytes(UTF_8))).isFalse();
    assertThat(bucket.text("entry")).isEqualTo("first");
  }

  @Test
  void aWrongSettingIsNamedAndNotTriedAgain() {
    String url = bucket.url("");
    refused(url, bucket.parameters("accessKey", "nobody"), "does not recognize the accessKey");
    refused(url, bucket.parameters("secretKey", "mistaken"), "The secretKey does not match");
    refused(url, bucket.parameters("sessionToken", "stale"), "The sessionToken is wrong");
    refused(url, bucket.parameters("region", "us-west-2"), "the parameter region, now us-west-2");
    refused(url, bucket.parameters("secure-connection", "true"), "secure-connection=false");
    refused(url, bucket.parameters("secure-connection", "no"), "one of true, false");
    refused(url, bucket.parameters("secretKey", ""), "needs the parameter secretKey");
    refused(url.replace(bucket.name, "absent"), bucket.parameters(), "There is no bucket absent");
    refused(
        url + "a?secretKey=" + S3Server.SECRET_KEY,
        bucket.parameters(),
        "cannot contain parameters");
    refused("s3://" + bucket.server.address(), bucket.parameters(), "s3://endpoint[:port]/bucket");
  }

  @Test
  void aSessionDoesWhatItsPolicyAllows() throws Exception {
    bucket.put("file", "abc");
    Storage reader = open(bucket.url(""), bucket.session("s3:GetObject")).storage();
    assertThat(reader.find("file").orElseThrow().size()).isEqualTo(3);
    assertThatThrownBy(() -> reader.write("file", out -> out.write(new byte[MB])))
        .hasMessageContaining("denies access to " + bucket.url("file"))
        .isInstanceOfSatisfying(
            StoreException.class, e -> assertThat(e.kind()).isEqualTo(Kind.DENIED));
  }

  @Test
  void theUrlAndKeyFileNameMakeThePath() {
    assertThat(open(bucket.url("a%20b/1+1%/?.csv"), bucket.parameters()).path())
        .isEqualTo("a b/1+1%/?.csv");
    Map<String, String> named = bucket.parameters("keyFileName", "t.csv");
    assertThat(open(bucket.url("out"), named).path()).isEqualTo("out/t.csv");
    assertThat(open(bucket.url("out/"), named).path()).isEqualTo("out/t.csv");
    assertThat(open(bucket.url("").replaceFirst("/$", ""), named).path()).isEqualTo("t.csv");
  }

  private void refused(String url, Map<String, String> parameters, String message) {
    assertThatThrownBy(() -> open(url, parameters).storage().find("file"))
        .hasMessageContaining(message)
        .hasMessageNotContaining(S3Server.SECRET_KEY)
        .isInstanceOfSatisfying(
            StoreException.class, e -> assertThat(e.kind()).isEqualTo(Kind.PERMANENT));
  }

  private StorageProvider.Opened open(String url, Map<String, String> parameters) {
    StorageProvider.Opened place =
        new S3Provider().open(new StoreAddress(url, null, null, parameters));
    opened.add(place.storage());
    return place;
  }

  private StoredFile written(String path, byte[] bytes) throws IOException {
    storage.write(path, out -> out.write(bytes));
    return storage.find(path).orElseThrow();
  }

  private static byte[] noise(int size) {
    byte[] bytes = new byte[size];
    new Random(size).nextBytes(bytes);
    return bytes;
  }
}
