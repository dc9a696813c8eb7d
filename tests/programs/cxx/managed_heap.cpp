// Every way of allocating under -gpu=managed, with memory passing to and from the libraries.
// FLAGS: -std=c++17 -gpu=managed -pthread
#include <cassert>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <new>
#include <string>
#include <thread>
#include <vector>

struct Node {
  Node *next;
  int value;
};

// The kernel follows pointers that no clause could describe.
static void increment(Node *list) {
#pragma acc serial
  for (Node *node = list; node; node = node->next)
    node->value++;
}

static void each_allocator() {
  struct alignas(1024) Aligned : Node {};
  void *posix = nullptr;
  assert(posix_memalign(&posix, 4096, 1 << 20) == 0 && uintptr_t(posix) % 4096 == 0);
  Aligned *aligned = new Aligned;
  assert(uintptr_t(aligned) % 1024 == 0);
  void *blocks[] = {malloc(sizeof(Node)), calloc(1000, sizeof(Node)), realloc(strdup("text"), 3 << 20),
                    aligned_alloc(64, 64), posix};
  assert(!strcmp(static_cast<char *>(blocks[2]), "text") && !static_cast<Node *>(blocks[1])[999].value);
  Node *list = new (aligned) Node{nullptr, 1};
  for (void *block : blocks)
    list = new (block) Node{list, 1};
  increment(list);
  for (Node *node = list; node; node = node->next)
    assert(node->value == 2);
  for (void *block : blocks)
    free(block);
  delete aligned;
}

static void churn(unsigned seed) {
  std::vector<std::string> texts(50);
  for (int step = 0; step < 3000; step++) {
    int index = rand_r(&seed) % 50;
    std::string &text = texts[index];
    assert(text.find_first_not_of(char('A' + index)) == std::string::npos);
    if (rand_r(&seed) % 4)
      text.append(rand_r(&seed) % (step % 100 ? 300 : 400000), char('A' + index));
    else
      std::string().swap(text);
  }
}

int main() {
  each_allocator();
  std::thread other(churn, 1);
  churn(2);
  other.join();
  try {
    static char *volatile kept = new char[SIZE_MAX / 64];
    return kept ? 1 : 2;
  } catch (const std::bad_alloc &) {
  }
}
