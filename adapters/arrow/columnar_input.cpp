#include "adapters/input/columnar_input.hpp"

#include "adapters/arrow/arrow_status.hpp"
#include "adapters/input/arrow_frame.hpp"

#include <arrow/c/abi.h>
#include <arrow/c/bridge.h>
#include <arrow/io/file.h>
#include <arrow/ipc/reader.h>
#include <arrow/record_batch.h>
#include <filesystem>
#include <fstream>
#include <parquet/arrow/reader.h>

namespace tickfit {
namespace {

constexpr std::string_view parquet_magic = "PAR1";
constexpr std::string_view feather_magic = "ARROW1";

/// Empty for a pipe, whose bytes can be read only once.
std::string first_bytes_of(const std::string& path) {
  if (std::error_code absent; path == "-" || !std::filesystem::is_regular_file(path, absent)) return {};
  std::string bytes(feather_magic.size() + 2, ' ');
  std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes));
  return bytes;
}

/// A file's batches, one at a time.
class file_batches : public arrow::RecordBatchReader {
public:
  double share_read = 0;
};

class parquet_batches final : public file_batches {
public:
  parquet_batches(const std::shared_ptr<arrow::io::RandomAccessFile>& file, std::size_t inputs,
                  const arrow_check& check) {
    constexpr std::int64_t buffer_bytes = 65'536;  // for each column; without one, it holds a whole row group
    parquet::ReaderProperties pages;
    pages.enable_buffered_stream();
    pages.set_buffer_size(buffer_bytes);
    pages.set_page_checksum_verification(true);
    parquet::arrow::FileReaderBuilder builder;
    check(builder.Open(file, pages));
    const std::shared_ptr<parquet::FileMetaData> facts = builder.raw_reader()->metadata();
    all_rows_ = facts->num_rows();
    parquet::ArrowReaderProperties batches;
    batches.set_pre_buffer(false);
    batches.set_batch_size(
        static_cast<std::int64_t>(rows_per_part(static_cast<std::size_t>(facts->num_columns()), inputs)));
    file_ = check(builder.properties(batches)->Build());
    batches_ = check(file_->GetRecordBatchReader());
  }

  [[nodiscard]] std::shared_ptr<arrow::Schema> schema() const override { return batches_->schema(); }

  arrow::Status ReadNext(std::shared_ptr<arrow::RecordBatch>* batch) override {
    try {
      if (arrow::Status status = batches_->ReadNext(batch); !status.ok()) return status;
    } catch (const std::exception& error) {
      return arrow::Status::IOError(error.what());
    }
    if (*batch == nullptr)
      return rows_ == all_rows_ ? arrow::Status::OK() : arrow::Status::IOError("the file is damaged: rows are missing");
    rows_ += (*batch)->num_rows();
    share_read = static_cast<double>(rows_) / static_cast<double>(std::max({all_rows_, rows_, std::int64_t{1}}));
    return (*batch)->Validate();
  }

private:
  std::unique_ptr<parquet::arrow::FileReader> file_;
  std::unique_ptr<arrow::RecordBatchReader> batches_;
  std::int64_t all_rows_ = 0;
  std::int64_t rows_ = 0;
};

class feather_batches final : public file_batches {
public:
  feather_batches(const std::shared_ptr<arrow::io::RandomAccessFile>& file, const arrow_check& check)
      : file_(check(arrow::ipc::RecordBatchFileReader::Open(file))) {}

  [[nodiscard]] std::shared_ptr<arrow::Schema> schema() const override { return file_->schema(); }

  /// Feather holds arrays as they are in memory, so a damaged offset would be followed unless it were checked.
  arrow::Status ReadNext(std::shared_ptr<arrow::RecordBatch>* batch) override {
    batch->reset();
    if (next_ == file_->num_record_batches()) return arrow::Status::OK();
    if (arrow::Status status = file_->ReadRecordBatch(next_).Value(batch); !status.ok()) return status;
    ++next_;
    share_read = static_cast<double>(next_) / file_->num_record_batches();
    return (*batch)->ValidateFull();
  }

private:
  std::shared_ptr<arrow::ipc::RecordBatchFileReader> file_;
  int next_ = 0;
};

/// Adds to a stream's frame how much of its file has been read.
class columnar_frame final : public data_frame {
public:
  columnar_frame(std::shared_ptr<file_batches> batches, std::int64_t file_bytes, std::size_t inputs,
                 const arrow_check& check)
      : batches_(std::move(batches)), file_bytes_(static_cast<double>(file_bytes)) {
    ArrowArrayStream stream{};
    check(arrow::ExportRecordBatchReader(batches_, &stream));
    parts_ = make_arrow_frame(stream, check.path, inputs);
    names = parts_->names;
    tickers = parts_->tickers;
    rows = parts_->rows;
  }

  frame_column column(std::size_t place, std::size_t count) override { return parts_->column(place, count); }

  bool next_part() override {
    bytes_read = static_cast<std::uint64_t>(batches_->share_read * file_bytes_);
    const bool found = parts_->next_part();
    rows = parts_->rows;
    return found;
  }

private:
  std::shared_ptr<file_batches> batches_;
  double file_bytes_;
  std::shared_ptr<data_frame> parts_;
};

}  // namespace

bool reads_as_columnar(const std::string& path) {
  const std::string bytes = first_bytes_of(path);
  // A text file may begin with the same letters, but has no control character after them.
  const auto is_control = [](char c) {
    return static_cast<unsigned char>(c) < ' ' && c != '\t' && c != '\n' && c != '\r';
  };
  return (bytes.starts_with(parquet_magic) || bytes.starts_with(feather_magic)) &&
         std::ranges::any_of(bytes, is_control);
}

std::shared_ptr<data_frame> open_columnar(const std::string& path, std::size_t inputs) {
  const arrow_check check{path};
  const std::shared_ptr<arrow::io::RandomAccessFile> file = check(arrow::io::ReadableFile::Open(path));
  std::shared_ptr<file_batches> batches;
  if (first_bytes_of(path).starts_with(parquet_magic)) {
    batches = std::make_shared<parquet_batches>(file, inputs, check);
  } else {
    batches = std::make_shared<feather_batches>(file, check);
  }
  return std::make_shared<columnar_frame>(batches, check(file->GetSize()), inputs, check);
}

}  // namespace tickfit
