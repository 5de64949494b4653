#include "adapters/output/columnar_output.hpp"

#include "adapters/arrow/arrow_status.hpp"
#include "adapters/input/arrow_frame.hpp"
#include "adapters/output/output_file.hpp"

#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/io/interfaces.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <arrow/table.h>
#include <arrow/table_builder.h>
#include <cmath>
#include <parquet/arrow/writer.h>

namespace tickfit {
namespace {

/// Gathers what Arrow writes in a file's buffer. Its owner flushes that, so that no exception passes through Arrow.
class buffer_stream final : public arrow::io::OutputStream {
public:
  explicit buffer_stream(output_file& file) : file_(&file) {}

  using arrow::io::OutputStream::Write;
  arrow::Status Write(const void* data, std::int64_t bytes) override {
    file_->buffer().append(static_cast<const char*>(data), static_cast<std::size_t>(bytes));
    written_ += bytes;
    return arrow::Status::OK();
  }
  arrow::Status Close() override {
    closed_ = true;
    return arrow::Status::OK();
  }
  [[nodiscard]] bool closed() const override { return closed_; }
  [[nodiscard]] arrow::Result<std::int64_t> Tell() const override { return written_; }

private:
  output_file* file_;
  std::int64_t written_ = 0;
  bool closed_ = false;
};

std::shared_ptr<arrow::Schema> schema_of(const estimate_columns& columns, const sweep_tags& tags) {
  // In the order of `estimate_columns::kind`.
  const std::array types{arrow::utf8(), arrow::timestamp(arrow::TimeUnit::NANO, "UTC"), arrow::int64(),
                         arrow::float64()};
  arrow::FieldVector fields;
  for (const auto& [name, holds] : columns.all(tags))
    fields.push_back(arrow::field(name, types.at(static_cast<std::size_t>(holds))));
  return arrow::schema(fields);
}

/// Appends a row's cells, each to the next column.
struct arrow_cells {
  template <class Builder> Builder& next() { return *static_cast<Builder*>(rows->GetField(place++)); }

  void text(std::string_view value) { (*check)(next<arrow::StringBuilder>().Append(value)); }
  void time(std::int64_t nanoseconds) { (*check)(next<arrow::TimestampBuilder>().Append(nanoseconds)); }
  void count(std::int64_t value) {
    auto& column = next<arrow::Int64Builder>();
    (*check)(value == packed_row::no_count ? column.AppendNull() : column.Append(value));
  }
  void number(double value) {
    auto& column = next<arrow::DoubleBuilder>();
    (*check)(std::isnan(value) ? column.AppendNull() : column.Append(value));
  }

  arrow::RecordBatchBuilder* rows;
  const arrow_check* check;
  int place = 0;
};

class arrow_output final : public columnar_output {
public:
  arrow_output(const std::string& path, columnar_format format, const estimate_columns& columns, const sweep_tags& tags)
      : check_{path}, columns_(columns.all()), file_(path), stream_(std::make_shared<buffer_stream>(file_)) {
    const std::shared_ptr<arrow::Schema> schema = schema_of(columns, tags);
    rows_ = check_(arrow::RecordBatchBuilder::Make(schema, arrow::default_memory_pool()));
    batch_rows_ = rows_per_part(schema->fields().size());
    if (format == columnar_format::feather) {
      feather_ = check_(arrow::ipc::MakeFileWriter(stream_, schema));
      return;
    }
    parquet::WriterProperties::Builder options;
    options.compression(parquet::Compression::SNAPPY)->enable_page_checksum();
    // Estimates seldom repeat, so a dictionary of them would only cost time.
    for (const auto& field : schema->fields()) {
      if (field->type()->id() == arrow::Type::DOUBLE) options.disable_dictionary(field->name());
    }
    parquet_ =
        check_(parquet::arrow::FileWriter::Open(*schema, arrow::default_memory_pool(), stream_, options.build()));
  }

  void add_row(packed_row row, const sweep_tags& tags) override {
    arrow_cells cells{rows_.get(), &check_};
    cells.text(row.text());
    for (const auto& [key, value] : tags) cells.text(value);
    for (const estimate_columns::column& each : std::span{columns_}.subspan(1)) {
      switch (each.holds) {
      case estimate_columns::kind::text: cells.text(row.text()); break;
      case estimate_columns::kind::time: cells.time(row.integer()); break;
      case estimate_columns::kind::count: cells.count(row.integer()); break;
      case estimate_columns::kind::number: cells.number(row.number()); break;
      }
    }
    if (++waiting_ == batch_rows_) write_batch();
  }

  void commit() override {
    if (waiting_ > 0) write_batch();
    check_(parquet_ ? parquet_->Close() : feather_->Close());
    file_.commit();
  }

private:
  void write_batch() {
    const std::shared_ptr<arrow::RecordBatch> batch = check_(rows_->Flush());
    check_(parquet_ ? parquet_->WriteTable(*check_(arrow::Table::FromRecordBatches({batch})))
                    : feather_->WriteRecordBatch(*batch));
    file_.flush();
    waiting_ = 0;
  }

  arrow_check check_;
  std::vector<estimate_columns::column> columns_;
  output_file file_;
  std::shared_ptr<buffer_stream> stream_;
  std::unique_ptr<arrow::RecordBatchBuilder> rows_;
  std::size_t batch_rows_ = 0;
  std::size_t waiting_ = 0;
  std::unique_ptr<parquet::arrow::FileWriter> parquet_;  // one of these two is null
  std::shared_ptr<arrow::ipc::RecordBatchWriter> feather_;
};

}  // namespace

std::unique_ptr<columnar_output> open_columnar_output(const std::string& path, columnar_format format,
                                                      const estimate_columns& columns, const sweep_tags& tags) {
  return std::make_unique<arrow_output>(path, format, columns, tags);
}

}  // namespace tickfit
