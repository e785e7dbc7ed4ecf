// Runs CuTe's copies on the host, and prints each access in place of making it.
#include <cute/tensor.hpp>

using namespace cute;

// The addresses are never dereferenced. Each side has its own range, so that an address names it.
constexpr long SRC = 1L << 28, DST = 1L << 29;

template <class T> struct traced : iter_adaptor<T *, traced<T>> {
    using iter_adaptor<T *, traced<T>>::iter_adaptor;

    T &operator*() const
    {
        static T value;
        long address = reinterpret_cast<long>(this->get());
        bool writes = address >= (SRC + DST) / 2;
        printf("%c%ld+%zu ", writes ? 'w' : 'r', address - (writes ? DST : SRC), sizeof(T));
        return value;
    }

    template <class Index> T &operator[](Index const &i) const { return *(*this + i); }
};

template <class New, class T> auto recast_ptr(traced<T> const &pointer)
{
    return traced<New>{reinterpret_cast<New *>(pointer.get())};
}

template <class T> auto at(long address)
{
    return traced<T>{reinterpret_cast<T *>(address)};
}

// Each function prints a line for each thread.

template <class Src, class Dst> int run_alone(Src src, Dst dst)
{
    copy(src, dst);
    return puts("");
}

template <class Copy, class Src, class Dst> int run(Copy tiled, Src src, Dst dst)
{
    for (int thread = 0; thread < size(tiled); thread++, puts("")) {
        auto slice = tiled.get_slice(thread);
        copy(tiled, slice.partition_S(src), slice.partition_D(dst));
    }
    return 0;
}

// The predicate is elem_less of the coordinates, as `masking` partitions them.
template <class Copy, class Masking, class Coordinates, class Bound, class Src, class Dst>
int run_if(Copy tiled, Masking masking, Coordinates coordinates, Bound bound, Src src, Dst dst)
{
    for (int thread = 0; thread < size(tiled); thread++, puts("")) {
        auto slice = tiled.get_slice(thread);
        auto inside = lazy::transform(masking.get_slice(thread).partition_S(coordinates),
                                      [&](auto c) { return elem_less(c, bound); });
        copy_if(tiled, inside, slice.partition_S(src), slice.partition_D(dst));
    }
    return 0;
}
