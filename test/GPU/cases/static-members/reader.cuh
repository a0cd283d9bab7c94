#pragma once
template <class T> struct Reader {
  typedef texture<T, 1> Texture;
  static Texture first;
  static Texture second;

  static void bind(const T *a, const T *b) {
    cudaBindTexture(0, first, a, 4 * sizeof(T));
    cudaBindTexture(0, second, b, 4 * sizeof(T));
  }
  __device__ T operator[](int i) const { return tex1Dfetch(first, i) + tex1Dfetch(Reader<T>::second, i); }
};

template <class T> typename Reader<T>::Texture Reader<T>::first;
template <class T> typename Reader<T>::Texture Reader<T>::second;
